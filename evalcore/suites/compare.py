"""Pairs each case's current reply with its previous one, and says how they differ."""

from collections import defaultdict

from evalcore.analysis.changes import Difference, difference
from evalcore.analysis.checks import failed_checks
from evalcore.errors import NotFoundError
from evalcore.models.cases import Checks
from evalcore.models.pairs import Change, Comparison, Pair, PairedCase, Side, Verdict
from evalcore.models.turns import Turn
from evalcore.scope import Scope
from evalcore.store.api import pairs as api

PRODUCTION = "production"
# Where a pair without two replies sorts: errors first, and unpaired cases between content and wording.
_SIZES: dict[Change, float] = {"error": 2, "removed": 0.5, "added": 0.5, "unsent": 0}


def compare(scope: Scope, base: str | None, run: str, *, histories: bool = False) -> Comparison:
    """`run` against another run, against `"production"`, or with None against each case's previous success.

    Except against production, the reference that a case had when `run` began is its previous side.
    """
    return _comparison(api.pairs(scope.store, run=run, base=base, histories=histories), base)


def compare_case(scope: Scope, case: str, run: str, base: str | None = None) -> Comparison:
    """The same for one case, with its history and the prompts."""
    comparison = _comparison(api.pairs(scope.store, run=run, base=base, item=case), base)
    if not comparison.pairs:
        raise NotFoundError(f"Run {run} has no case {case[:80]}.", "Open the run, and pick one of its cases.")
    return comparison


def _comparison(rows: api.PairRows, base: str | None) -> Comparison:
    first: dict[str, dict[str, Verdict]] = defaultdict(dict)
    for verdict in rows.verdicts:
        first[verdict.case].setdefault(verdict.against, verdict)
    pairs = [_pair(row, rows.run.id, base, first[row.case]) for row in rows.pairs]
    pairs.sort(key=lambda pair: (pair.change == "unsent", -pair.size))
    return Comparison(run=rows.run, base=base, pairs=pairs, verdicts=rows.verdicts)


def _pair(row: api.PairRow, run: str, base: str | None, judged: dict[str, Verdict]) -> Pair:
    """`judged` holds the case's first verdict against each previous side."""
    reference = _if_asked_the_same(row.reference, row)
    reference_then = (
        None if base == PRODUCTION or base in judged else _if_asked_the_same(row.reference_then, row)
    )
    before = reference_then or row.previous
    previous, current = (side if side and side.results else None for side in (before, row.current))

    found = None
    change: Change
    if current is None:
        change = "unsent" if row.current else "removed"
    elif len(current.replies) < len(current.results) or (previous and not previous.replies):
        change = "error"
    elif previous is None:
        change = "added"
    else:
        found = difference(previous.replies, current.replies)
        change = found.change
    previous, current = _pick_shown(previous, current, found, judged.get(previous.key) if previous else None)

    failures = _failures(row.checks_then, current)
    later_failures = [] if row.checks == row.checks_then else _failures(row.checks, current)
    without_reference = None
    if reference_then and row.withdrawn:
        without_reference = _pair(row.model_copy(update={"reference_then": None}), run, base, judged)
    return Pair(
        **{field: getattr(row, field) for field in PairedCase.model_fields},
        run=run,
        previous=previous.text if previous else None,
        current=current.text if current else None,
        change=change,
        facts=found.facts if found else [],
        size=(found.size if found else _SIZES[change]) + (0.5 if failures else 0),
        newly_unstable=bool(found and found.current_unstable and not found.previous_unstable),
        failed_checks=failures,
        failed_later_checks=[failure for failure in later_failures if failure not in failures],
        reference=reference.results[0].reply if reference else None,
        approved=bool(reference and current and _is_approved(reference.results[0], current.replies)),
        without_reference=without_reference,
        input_differs=bool(before and row.current and not _if_asked_the_same(before, row)),
        previous_side=previous,
        current_side=current,
    )


def _if_asked_the_same(side: Side | None, row: api.PairRow) -> Side | None:
    """The side, if it was asked what the run asked. Of production only the question is known."""
    if side is None or row.current is None:
        return None
    if side.kind == "production":
        return side if (side.question or "") == row.question else None
    return side if side.fingerprint == row.current.fingerprint else None


def _pick_shown(
    previous: Side | None, current: Side | None, found: Difference | None, judged: Verdict | None
) -> tuple[Side | None, Side | None]:
    """Picks each side's reply. What was judged stays on show, also when a resumed run adds repeats."""
    old_unstable, new_unstable = (
        (found.previous_unstable, found.current_unstable) if found else (False, False)
    )
    old_repeat, new_repeat = (judged.against_repeat, judged.repeat) if judged else (None, None)
    return (
        previous and _with_shown(previous, current, old_repeat, unstable=old_unstable and not new_unstable),
        current and _with_shown(current, previous, new_repeat, unstable=new_unstable and not old_unstable),
    )


def _with_shown(side: Side, other: Side | None, repeat: int | None, *, unstable: bool) -> Side:
    """The commonest reply that the other side never gave; if only this side is `unstable`, the most different."""
    own, others = [result.reply for result in side.replies], other.replies if other else []

    def priority(result: Turn) -> tuple[bool, bool, float, int]:
        new = all(result.reply != theirs.reply for theirs in others)
        distance = difference(others[:1], [result]).size if unstable else 0
        return result.repeat == repeat, new, distance, own.count(result.reply)

    return side.model_copy(update={"shown": max(side.replies, key=priority, default=None)})


def _is_approved(reference: Turn, replies: list[Turn]) -> bool:
    """An approval covers the other repeats of its own run, and elsewhere only the very same text."""
    own = any(result.id == reference.id for result in replies)
    if not (own or {result.reply for result in replies} == {reference.reply}):
        return False
    return difference([reference], replies).change in ("same", "wording")


def _failures(checks: Checks | None, current: Side | None) -> list[str]:
    if not (current and checks and any(dict(checks).values())):
        return []
    return list(dict.fromkeys(failure for turn in current.replies for failure in failed_checks(checks, turn)))
