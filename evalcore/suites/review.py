"""Verdicts, blind or open, and what they prove."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, get_args

from evalcore.analysis.statistics import SIGNIFICANCE, sign_test
from evalcore.errors import InputError
from evalcore.models.base import Model
from evalcore.models.pairs import Comparison, Judgement, Pair, Verdict
from evalcore.scope import Scope
from evalcore.store.api import pairs as api

Choice = Literal["left", "right", "equal", "both_bad"]


class Proof(Model):
    """Each list holds case ids, and each case is in one of the first three."""

    better: list[str]
    worse: list[str]
    equal: list[str]
    both_bad: list[str]
    blind: int
    """How many of the cases were judged blind."""
    p_value: float

    @property
    def judged(self) -> int:
        return len(self.better) + len(self.worse) + len(self.equal)

    @property
    def outcome(self) -> str:
        if self.p_value >= SIGNIFICANCE:
            return "not established"
        return "an improvement" if len(self.better) > len(self.worse) else "a regression"

    def __str__(self) -> str:
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.{3 if self.p_value < 0.1 else 2}f}"
        counts = f"{len(self.better)} better, {len(self.worse)} worse, {len(self.equal)} equal"
        return f"{counts}: {self.outcome} (sign test, {p})"


class BlindPair(Model):
    """A pair as one reviewer sees it: in an order that is random, and the same on every visit."""

    pair: Pair
    current_is_left: bool

    @property
    def texts(self) -> tuple[str, str]:
        previous, current = self.pair.previous or "", self.pair.current or ""
        return (current, previous) if self.current_is_left else (previous, current)

    def judgement(self, choice: Choice) -> Judgement:
        if choice in ("left", "right"):
            return "better" if (choice == "left") == self.current_is_left else "worse"
        return "same" if choice == "equal" else "both_bad"


def judge(
    scope: Scope, pair: Pair, verdict: Judgement | None, note: str = "", *, blind: bool = False
) -> list[Verdict]:
    """Save this user's verdict on the current reply, in place of their earlier one. None takes it back.

    Gives all verdicts of the run, as they then stand.
    """
    previous, current = pair.previous_side, pair.current_side
    if not (previous and previous.shown and current and current.shown):
        raise InputError("This case does not have two replies to judge.", "Run it again first.")
    if verdict not in (None, *get_args(Judgement)):
        raise InputError(f"{verdict!r} is not a verdict.", f"Choose from {', '.join(get_args(Judgement))}.")
    return api.judge(
        scope.editing(),
        run=pair.run,
        item=pair.case,
        repeat=current.shown.repeat,
        against=previous.key,
        against_repeat=previous.shown.repeat,
        reviewer_id=scope.reviewer_id,
        reviewer=scope.reviewer,
        blind=blind,
        verdict=verdict,
        note=note,
    )


def sign_verdicts(scope: Scope) -> None:
    """Put this reviewer's present name on the verdicts that they gave earlier."""
    api.sign_verdicts(scope.editing(), reviewer_id=scope.reviewer_id, reviewer=scope.reviewer)


def list_verdicts(scope: Scope, run: str) -> list[Verdict]:
    return api.verdicts(scope.store, run=run)


def blind_pairs(scope: Scope, comparison: Comparison) -> list[BlindPair]:
    """The pairs whose replies differ. Shuffled, so that half a review is a fair sample."""
    return [
        BlindPair(pair=pair, current_is_left=_hash(pair.run, pair.case, scope.reviewer_id)[0] < 128)
        for pair in sorted(comparison.pairs, key=lambda pair: _hash(pair.run, pair.case))
        if None not in (pair.previous, pair.current) and pair.previous != pair.current
    ]


def intent_proof(scope: Scope, intent: str) -> Proof:
    """What the verdicts on the newest judged replay of each of an intent's turns prove."""
    return _proof(api.intent_verdicts(scope.store, intent=intent))


def verdicts_on(comparison: Comparison, verdicts: list[Verdict] | None = None) -> dict[str, list[Verdict]]:
    """By case, the verdicts that were given on these very pairs, and not against another previous side."""
    against = {pair.case: pair.previous_side.key for pair in comparison.pairs if pair.previous_side}
    by_case: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in comparison.verdicts if verdicts is None else verdicts:
        if against.get(verdict.case) == verdict.against:
            by_case[verdict.case].append(verdict)
    return dict(by_case)


def proof(comparison: Comparison, verdicts: list[Verdict] | None = None) -> Proof:
    """What a comparison's verdicts prove; `verdicts` stands in for them where newer ones were fetched."""
    return _proof(verdict for given in verdicts_on(comparison, verdicts).values() for verdict in given)


def _proof(verdicts: Iterable[Verdict]) -> Proof:
    """A case counts once, as most of its reviewers lean. Blind verdicts go before open ones."""
    by_case: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        by_case[verdict.case].append(verdict)
    cases: dict[str, list[str]] = {"better": [], "worse": [], "equal": [], "both_bad": []}
    for case, given in by_case.items():
        votes = Counter(verdict.verdict for verdict in [v for v in given if v.blind] or given)
        lean = votes["better"] - votes["worse"]
        cases["better" if lean > 0 else "worse" if lean < 0 else "equal"].append(case)
        if not lean and votes["both_bad"] > votes["same"]:
            cases["both_bad"].append(case)
    return Proof(
        **cases,
        blind=sum(any(verdict.blind for verdict in given) for given in by_case.values()),
        p_value=sign_test(len(cases["better"]), len(cases["worse"])),
    )


def _hash(*keys: str) -> bytes:
    return hashlib.sha256("\n".join(keys).encode(errors="replace")).digest()
