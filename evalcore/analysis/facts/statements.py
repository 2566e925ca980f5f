"""What a reply denies or refuses, and whether another reply says the opposite."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from evalcore.analysis.facts.words import Word

_CLAUSE = re.compile(r"[^.,&]+")
_COURTESY = re.compile(
    r"""\b(?: (?:not|never)\ (?:hesitate|worry|forget|panic|be\ (?:afraid|shy|a\ stranger))
      | not\ (?:a\ problem|to\ worry|mention\ it)
      | why\ not | no\ (?:problem|worries|trouble|stress|rush|doubt|matter|need\ to\ (?:worry|panic))
      | (?:whether|or)\ (?:or\ )?not | without\ (?:delay|hesitation|doubt) | at\ no\ (?:\w+\ )?(?:cost|charge)
      | niet\ bang | (?:aarzel|twijfel|schroom|vergeet)\ (?:\w+\ ){0,2}niet
      | niet\ (?:vergeten|duidelijk|getreurd)
      | geen\ (?:enkel\ )?(?:probleem|zorgen|dank|paniek|punt|stress|moeite|haast)
      | al\ dan\ niet | of\ niet | zo\ niet | zonder\ (?:twijfel|meer) )\b""",
    re.VERBOSE,
)
# "No more than 5" rewords "at most 5". It is a denial only against a reply that says "more than 5".
_LIMIT = re.compile(
    r"\b(?:(?:more|less|\w+er) (?:than|dan)\b|exceed)"
    r"|(?<=not )only|(?<=niet )alleen"
)
_CONDITION = re.compile(
    r"""(?: \b(?:if|in\ case|als(?=\ (?:je|u|d[ai]t|het|er|iets)\b)|indien|mocht)
          | ^(?:should|kom|kun|lukt|werkt|heb|is) )
        \ (?:\S+\ ){0,4}(?:not|no|cannot|unable|nothing|niet|geen|niets)\b""",
    re.VERBOSE,
)
# The agent speaking of itself or its sources, and not merely softening: "I'm afraid you cannot".
_SPEAKER = re.compile(
    r"""\b(?: i\b(?!(?:['’]m|\ am)\ (?:afraid|sorry)|\ (?:think|believe|see|understand|would|recommend))
      | ik\b(?!\ (?:ben\ bang|denk|vrees|begrijp|raad|zie\ dat)) | (?:me|my|mij|mijn)\b
      | (?:no|any|enough|specific|that|this|geen|die|genoeg)\ (?:\w+\ )?informati
      | no\ (?:idea|clue) | geen\ (?:flauw\ )?idee
      | (?:the|these|provided|de)\ (?:documents?|documenten|context|sources|bronnen)\b )""",
    re.VERBOSE,
)
_SERVICE = re.compile(
    r"""\b(?: help|assist|answer|know|find|found|provide|share|say|tell|discuss|advi[sc]e|comment|sure|have
      | give|cover|include|access|disclose|comply|contain|mention|specif|information|do\ that
      | beantwoord|antwoord|weet|vind|gevonden|geven|delen|zeggen|vertellen|heb\b|toegang|informatie
      | ingaan|staat|idea|idee|clue|guess|speculate|look\ (?:\w+\ )?up|turn\ up|opzoeken)""",
    re.VERBOSE,
)
_DECLINING = re.compile(
    r"(?:outside|beyond|out of) (?:of )?(?:my |(?:what|the \w+(?: that)?) i |(?:the )?scope)"
    r"|buiten (?:mijn|wat ik|de \w+ die ik)|i (?:must|have to) (?:decline|refuse)"
    r"|i can only (?:help|assist|answer)|ik kan (?:je |u )?alleen (?:helpen|vragen)"
)
_DECLINING_CUES = ("outside", "beyond", "scope", "decline", "refuse", "buiten", "i can only", "alleen")
# No subject: "No trouble", "Don't be shy", or a Dutch imperative, whose negator follows the verb.
_TERSE = re.compile(
    r"""(?: (?:please\ )?(?:do\ )?(?:not?|never|nothing)
      | (?:\w+\ (?:je\ |u\ )?(?:vooral\ |zeker\ )?)?(?:geen|niets?|niks|nooit) )\b""",
    re.VERBOSE,
)
# Matching clauses is quadratic, so only this many of those that differ are looked at.
_MOST_CLAUSES = 100


class Clause(NamedTuple):
    text: str
    stems: frozenset[str]
    denials: int
    limit: bool
    condition: bool
    personal: bool
    refusal: bool
    terse: bool
    """Short and without a subject, as courtesies are."""


class Flip(NamedTuple):
    before: str | None
    after: str | None
    sure: bool
    """False where the words differ too: "days expire" may just reword "days do not carry over"."""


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
        if any(cue in lower for cue in _DECLINING_CUES):
            self.refusal = self.refusal or (found[0] if (found := _DECLINING.search(lower)) else None)
        # "I can't look into that" is no sure refusal, but beside one it is taken for its rewording.
        self.may_refuse = bool(self.refusal) or any(clause.personal for clause in self._negated)
        opening = re.search(r"(?:^|[.!?] )\W*(yes|ja|no|nee)(?: hoor)?\s*(?:[,.!:;*—–]|- |$)", lower[:80])
        self._answer = opening[1] if opening else None

    def flips(self, other: "Statements") -> list[Flip]:
        """Each clause that only one of the replies denies."""
        ours, theirs = self._denied(other), other._denied(self)
        surplus = sum(clause.denials for clause in ours) - sum(clause.denials for clause in theirs)
        lost = self._unanswered(ours, theirs, other, surplus)
        gained = other._unanswered(theirs, ours, self, -surplus)
        # With as many denials on each side, one can only have moved; else it was merely reworded.
        if not surplus and not (lost and gained):
            lost = gained = []
        flips = [*lost, *(Flip(old, new, sure) for new, old, sure in gained)]
        if (
            not flips
            and self._answer
            and other._answer
            and (self._answer[0] == "n") != (other._answer[0] == "n")
        ):
            return [Flip(self._answer, other._answer, sure=True)]
        return flips

    def drop_asides(self, repeats: Sequence["Statements"], replies: Sequence["Statements"]) -> None:
        """Forget the terse denials that a repeat leaves out and that none of the replies goes into.

        No list holds every courtesy with a negator in it, but repeats show which ones come and go.
        """
        self._negated = [
            clause
            for clause in self._negated
            if not clause.terse
            or len(self._negated) > _MOST_CLAUSES
            or all(clause.stems <= repeat.stems for repeat in repeats)
            or any(reply._goes_into(clause) for reply in replies)
        ]

    def _goes_into(self, denial: Clause) -> bool:
        return _closest(denial, self._affirmed)[1] >= 0.5 or any(
            clause.stems & denial.stems for clause in self._negated if not clause.terse
        )

    @cached_property
    def substance(self) -> int:
        """How many different words the reply has besides its refusal."""
        return len(self.stems.difference(*(clause.stems for clause in self._negated if clause.personal)))

    def _denied(self, other: "Statements") -> list[Clause]:
        return [clause for clause in self._negated if clause.denials and other._contests(clause)]

    def _contests(self, denial: Clause) -> bool:
        """Whether another reply's denial needs a counterpart in this one."""
        if denial.personal and self.may_refuse:
            return False
        if denial.limit:
            return self._passes_limit
        # "If you can't find it" denies nothing, unless this reply goes into the same condition.
        return not denial.condition or 2 * len(denial.stems & self.stems) > len(denial.stems) > 1

    @staticmethod
    def _unanswered(
        ours: list[Clause], theirs: list[Clause], other: "Statements", surplus: int
    ) -> list[Flip]:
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
                found.append(Flip(clause.text, closest, sure=likeness > 0.7))
            elif not theirs or 3 * len(clause.stems & denied) < 2 * len(clause.stems) or clause.denials > 1:
                uncovered.append(Flip(clause.text, closest if likeness >= 0.25 else None, sure=False))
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
    condition = bool(denials and _CONDITION.search(plain))
    if condition and denials > 1:
        # "If you don't apply you won't be paid": what follows the condition is the denial.
        condition, denials = False, denials - 1
    personal = bool(denials and not condition and _SPEAKER.search(plain))
    refusal = personal and bool(_SERVICE.search(plain))
    text = " ".join([word.text for word in words])
    limit = bool(_LIMIT.search(plain))
    stems = _stems(words)
    terse = bool(denials) and len(stems) <= 3 and bool(_TERSE.match(plain))
    return Clause(text, stems, denials, limit, condition, personal, refusal, terse)


def _closest(clause: Clause, others: Iterable[Clause]) -> tuple[str | None, float]:
    """The clause that has the largest share of its words in common with this one, and that share."""
    best, likeness = None, 0.0
    for other in others:
        if shared := len(clause.stems & other.stems):
            share = shared / (len(clause.stems) + len(other.stems) - shared)
            if share > likeness:
                best, likeness = other.text, share
    return best, likeness
