"""What a reply denies or refuses, and whether another reply says the opposite."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from evalcore.analysis.facts.words import Word

_CLAUSE = re.compile(r"[^.,&]+")
_COURTESY = re.compile(
    r"""\b(?: (?:not|never)\ (?:hesitate|worry|forget|panic|be\ (?:afraid|shy)|a\ problem|to\ worry|mention\ it)
      | no\ (?:problem|worries|trouble|stress|rush|doubt|matter|need\ to\ (?:worry|panic))
      | (?:whether|or)\ (?:or\ )?not | without\ (?:delay|hesitation|doubt) | at\ no\ (?:\w+\ )?(?:cost|charge)
      | if\ (?:\w+\ ){1,3}not\ (?:sure|clear|help|answer|(?:quite\ )?what\ you) | if\ not$ | why\ not
      | (?:aarzel|twijfel|schroom|vergeet)\ (?:\w+\ ){0,2}niet | niet\ (?:vergeten|duidelijk|getreurd)
      | geen\ (?:enkel\ )?(?:probleem|zorgen|dank|paniek|punt|stress) | al\ dan\ niet | of\ niet | zo\ niet
      | er\ (?:\w+\ )?niet\ uit(?:komt)? | niet\ zeker\ (?:weet|bent) | zonder\ (?:twijfel|meer) )\b""",
    re.VERBOSE,
)
# "No more than 5" rewords "at most 5". It is a denial only against a reply that says "more than 5".
_LIMIT = re.compile(
    r"\b(?:(?:more|less|fewer|later|earlier|longer) than|exceed|(?:meer|later|minder|langer) dan)|(?<=not )only|(?<=niet )alleen"
)
# The agent speaking of itself or its sources, and not merely softening: "I'm afraid you cannot".
_SPEAKER = re.compile(
    r"""\b(?: i\b(?!(?:['’]m|\ am)\ (?:afraid|sorry)|\ (?:think|believe|see|understand|would|recommend))
      | ik\b(?!\ (?:ben\ bang|denk|vrees|begrijp|raad|zie\ dat)) | (?:me|my|mij|mijn|information|informatie|context)\b
      | (?:the|these|provided|de)\ (?:documents?|documenten|sources|bronnen)\b )""",
    re.VERBOSE,
)
_SERVICE = re.compile(
    r"""\b(?: help|assist|answer|know|find|found|provide|share|say|tell|discuss|advi[sc]e|comment|sure|have
      | give|access|disclose|comply|contain|mention|specif|information|do\ that
      | beantwoord|antwoord|weet|vind|gevonden|geven|delen|zeggen|vertellen|heb\b|toegang|informatie|ingaan)""",
    re.VERBOSE,
)
_DECLINING = re.compile(
    r"(?:outside|beyond|out of) (?:of )?(?:my |what i |(?:the )?scope)|i (?:must|have to) decline|buiten mijn"
)
# Matching clauses is quadratic, so only this many of those that differ are looked at.
_MOST_CLAUSES = 100


class Clause(NamedTuple):
    text: str
    stems: frozenset[str]
    denials: int
    limit: bool
    personal: bool
    refusal: bool


class Statements:
    """The clauses of one reply, each affirmed or denied."""

    def __init__(self, text: str, words: list[Word], shape: str) -> None:
        self._words, self._shape = words, shape
        self.stems = _stems(words)
        self._negated = [
            _clause(words[found.start() : found.end()], found[0])
            for found in (_CLAUSE.finditer(shape) if "!" in shape or "-" in shape else ())
            if "!" in found[0] or "-" in found[0]
        ]
        self.refusal = next((clause.text for clause in self._negated if clause.refusal), None)
        lower = text.lower()
        if any(cue in lower for cue in ("outside", "beyond", "scope", "decline", "buiten")):
            self.refusal = self.refusal or (found[0] if (found := _DECLINING.search(lower)) else None)
        # "I can't look into that" is no sure refusal, but beside one it is taken for its rewording.
        self.may_refuse = bool(self.refusal) or any(clause.personal for clause in self._negated)
        opening = re.search(r"(?:^|[.!?] )\W*(yes|ja|no|nee)(?: hoor)?\s*(?:[,.!:;*—–]|- |$)", lower[:80])
        self._answer = opening[1] if opening else None

    def flips(self, other: "Statements") -> list[tuple[str | None, str | None]]:
        """(before, after) for each clause that only one of the replies denies."""
        ours, theirs = self._denied(other), other._denied(self)
        surplus = sum(clause.denials for clause in ours) - sum(clause.denials for clause in theirs)
        lost = self._unanswered(ours, theirs, other, surplus)
        gained = other._unanswered(theirs, ours, self, -surplus)
        # With as many denials on each side, one can only have moved; else it was merely reworded.
        if not surplus and not (lost and gained):
            lost = gained = []
        flips: list[tuple[str | None, str | None]] = [*lost, *((old, new) for new, old in gained)]
        if (
            not flips
            and self._answer
            and other._answer
            and (self._answer[0] == "n") != (other._answer[0] == "n")
        ):
            return [(self._answer, other._answer)]
        return flips

    def _denied(self, other: "Statements") -> list[Clause]:
        return [
            clause
            for clause in self._negated
            if clause.denials
            and not (clause.personal and other.may_refuse)
            and (not clause.limit or other._passes_limit)
        ]

    @staticmethod
    def _unanswered(
        ours: list[Clause], theirs: list[Clause], other: "Statements", surplus: int
    ) -> list[tuple[str, str | None]]:
        """Our denials that the other reply does not make, each with what it says instead."""
        if not ours or (not surplus and len(ours) == 1 and ours[0].stems <= theirs[0].stems):
            return []
        alike = {(clause.stems, clause.denials) for clause in theirs}
        ours = [clause for clause in ours if (clause.stems, clause.denials) not in alike][:_MOST_CLAUSES]
        denied = frozenset[str]().union(*(clause.stems for clause in theirs))
        found, uncovered = [], []
        for clause in ours:
            closest, likeness = _closest(clause, other._affirmed)
            if likeness >= 0.5 and likeness > _closest(clause, theirs)[1]:
                found.append((clause.text, closest))
            elif not theirs or 3 * len(clause.stems & denied) < 2 * len(clause.stems) or clause.denials > 1:
                uncovered.append((clause.text, closest))
        return found or uncovered[: max(surplus, 0)]

    @cached_property
    def _affirmed(self) -> list[Clause]:
        clauses = (
            _clause(self._words[found.start() : found.end()], found[0])
            for found in _CLAUSE.finditer(self._shape)
        )
        return [clause for clause in clauses if not clause.denials]

    @cached_property
    def _passes_limit(self) -> bool:
        return any(clause.limit for clause in self._affirmed)


def _stems(words: list[Word]) -> frozenset[str]:
    return frozenset([word.meaning for word in words if word.code in "xuq"])


def _clause(words: list[Word], shape: str) -> Clause:
    plain = " ".join(["not" if word.meaning == "not" else word.text.lower() for word in words])
    denials = shape.count("!") + shape.count("-")
    if denials:
        courtesies = len(_COURTESY.findall(plain))
        denials = abs(shape.count("!") - shape.count("-")) - courtesies
    # A bare "No," answers the question; the reply may as well leave it out.
    denials = 0 if plain == "no" else max(denials, 0)
    personal = bool(denials and _SPEAKER.search(plain))
    refusal = personal and bool(_SERVICE.search(plain))
    text = " ".join([word.text for word in words])
    return Clause(text, _stems(words), denials, bool(_LIMIT.search(plain)), personal, refusal)


def _closest(clause: Clause, others: Iterable[Clause]) -> tuple[str | None, float]:
    """The clause that has the largest share of its words in common with this one, and that share."""
    best, likeness = None, 0.0
    for other in others:
        if shared := len(clause.stems & other.stems):
            share = shared / (len(clause.stems) + len(other.stems) - shared)
            if share > likeness:
                best, likeness = other.text, share
    return best, likeness
