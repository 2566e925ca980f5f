"""Holding a reply to the checks that an analyst wrote on its case."""

import re
import unicodedata

from evalcore.models.cases import Checks
from evalcore.models.turns import LogParams

# Only these combining marks are accents; those of other scripts spell different words.
_ACCENTS = re.compile("[\u0300-\u036f]")


def failed_checks(checks: Checks, reply: str, params: LogParams) -> list[str]:
    """One sentence for each check that fails. Case, accents and runs of whitespace do not count."""
    text = _folded(reply) if checks.must_contain or checks.must_not_contain else ""
    failures = [
        f"The reply does not contain “{phrase}”."
        for phrase in checks.must_contain
        if _folded(phrase) not in text
    ]
    failures += [
        f"The reply contains “{phrase}”, which it must not."
        for phrase in checks.must_not_contain
        if phrase.strip() and _folded(phrase) in text
    ]
    if (intent := checks.expected_intent) and _folded(intent) != _folded(params.intent or ""):
        found = f"it was “{params.intent}”" if params.intent else "the agent reported no intent"
        failures.append(f"The intent should be “{intent}”, but {found}.")
    if document := checks.expected_document:
        retrieved = params.retrieved or []
        if _folded(document) not in {_folded(name) for d in retrieved for name in (d.id, d.title) if name}:
            found = "it was not" if retrieved else "the agent reported no documents"
            failures.append(f"The document “{document}” should be retrieved, but {found}.")
    return failures


def _folded(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(unicodedata.normalize("NFC", bare).casefold().split())
