"""Holding a reply to the checks that an analyst wrote on its case."""

import re

from evalcore.models.cases import Checks
from evalcore.models.folding import fold
from evalcore.models.turns import Turn

# What a reader of Markdown does not see: a link's target, and emphasis, though not the star of 2*7.
_MARKUP = re.compile(r"\]\([^()\s]*\)|\[|\\(?=\W)|(?<![^\W_])[*_`~]+|[*_`~]+(?![^\W_])")
# "€ 500" is "€500", and "8 %" is "8%".
_UNIT_SPACE = re.compile(r"(?<=[€$£]) (?=\d)|(?<=\d) (?=[%€])")
# The alphabets whose words stand apart. Chinese has no spaces, and Arabic joins "the" and "and" to a word.
_LETTER = "[a-z\u00df-\u00f6\u00f8-\u02af\u0370-\u052f]"


def failed_checks(checks: Checks, turn: Turn) -> list[str]:
    """One sentence for each check that fails. Spelling counts as in a search, and Markdown does not."""
    reply = turn.reply or ""
    readings = (
        {_folded(reply), _folded(_MARKUP.sub("", reply))}
        if checks.must_contain or checks.must_not_contain
        else ()
    )

    def says(phrase: str) -> bool:
        return any(re.search(_pattern(_folded(phrase)), reading) for reading in readings)

    failures = [
        f"The reply does not contain “{phrase}”." for phrase in checks.must_contain if not says(phrase)
    ]
    failures += [
        f"The reply contains “{phrase}”, which it must not."
        for phrase in checks.must_not_contain
        if _folded(phrase) and says(phrase)
    ]
    if (intent := checks.expected_intent) and _folded(intent) != _folded(turn.intent or ""):
        found = f"it was “{turn.intent}”" if turn.intent else "the agent reported no intent"
        failures.append(f"The intent should be “{intent}”, but {found}.")
    if document := checks.expected_document:
        retrieved = turn.retrieved or []
        if _folded(document) not in {_folded(name) for d in retrieved for name in (d.id, d.title) if name}:
            found = "it was not" if retrieved else "the agent reported no documents"
            failures.append(f"The document “{document}” should be retrieved, but {found}.")
    return failures


def _pattern(phrase: str) -> str:
    """A number is matched whole. A word is matched from its start, or as the last part of a compound.

    So "5 days" is not in "2.5 days", nor "approved" in "unapproved", but "verlof" is in "zorgverlof".
    """
    start = ""
    if phrase[:1].isdigit():
        start = r"(?<!\d)(?<!\d[.,:])"
    elif re.match(f"{_LETTER}{{4}}", phrase):
        start = f"(?:(?<!{_LETTER})|(?<={_LETTER}{{4}}))"
    elif re.match(_LETTER, phrase):
        start = f"(?<!{_LETTER})"
    # €500 is in "€500.00" all the same, and "you can" is not in "you can't".
    end = r"(?:[.,:]00)?+(?![.,:]?\d)" if phrase[-1:].isdigit() else r"(?!n?'t\b|not\b)"
    return start + re.escape(phrase) + end


def _folded(text: str) -> str:
    return _UNIT_SPACE.sub("", " ".join(fold(text).split()))
