"""Pairs each case's current reply with its previous one, and says how they differ."""

from collections import defaultdict
from typing import Any

from evalcore.analysis.changes import Difference, Sample, difference
from evalcore.analysis.checks import failed_checks
from evalcore.errors import NotFoundError
from evalcore.models.cases import Checks
from evalcore.models.pairs import Change, Comparison, Pair, Side, Verdict
from evalcore.models.turns import LogParams, Turn, read_history
from evalcore.scope import Scope

PRODUCTION = "production"
# Where a pair without two replies sorts: errors first, and unpaired cases between content and wording.
_SIZES: dict[Change, float] = {"error": 2, "removed": 0.5, "added": 0.5, "unsent": 0}


def compare(scope: Scope, base: str | None, run: str, *, histories: bool = False) -> Comparison:
    """`run` against another run, against `"production"`, or with None against each case's previous success.

    Except against production, the reference that a case had when `run` began is its previous side.
    """
    return _comparison(scope.store.call("pairs", run=run, base=base, histories=histories), base)


def compare_case(scope: Scope, case: str, run: str, base: str | None = None) -> Comparison:
    """The same for one case, with its history and the prompts."""
    comparison = _comparison(scope.store.call("pairs", run=run, base=base, item=case), base)
    if not comparison.pairs:
        raise NotFoundError(f"Run {run} has no case {case[:80]}.", "Open the run, and pick one of its cases.")
    return comparison


def _comparison(answer: Any, base: str | None) -> Comparison:
    verdicts = [Verdict.model_validate(row) for row in answer["verdicts"]]
    first: dict[str, dict[str, Verdict]] = defaultdict(dict)
    for verdict in verdicts:
        first[verdict.case].setdefault(verdict.against, verdict)
    pairs = [_pair(row, answer["run"]["id"], base, first[row["case"]]) for row in answer["pairs"]]
    pairs.sort(key=lambda pair: (pair.change == "unsent", -pair.size))
    return Comparison(run=answer["run"], base=base, pairs=pairs, verdicts=verdicts)


def _pair(row: Any, run: str, base: str | None, judged: dict[str, Verdict]) -> Pair:
    """`judged` holds the case's first verdict against each previous side."""
    asked, now = row["input"], row["current"]
    reference, reference_then = (_reference(row[which], now) for which in ("reference", "reference_then"))
    if base == PRODUCTION or base in judged:
        reference_then = None
    before = reference_then or _previous(row, base)
    previous, current = _side(before), _side(now)

    found = None
    change: Change
    if current is None:
        change = "unsent" if now else "removed"
    elif len(current.replies) < len(current.results) or (previous and not previous.replies):
        change = "error"
    elif previous is None:
        change = "added"
    else:
        found = _difference(previous.replies, current.replies)
        change = found.change
    previous, current = _on_show(previous, current, found, judged.get(previous.key) if previous else None)

    failures = _failures(row["checks_then"], current)
    later_failures = [] if row["checks"] == row["checks_then"] else _failures(row["checks"], current)
    approved = Turn.model_validate(reference["results"][0]) if reference else None
    withdrawn = reference_then and row["withdrawn"]
    history = read_history(asked.get("conversation_history"))
    return Pair(
        **{field: row[field] for field in ("case", "name", "org_id", "conversation_id")},
        **{field: row[field] for field in ("source_log_id", "feedback_id", "is_variation")},
        **{field: asked.get(field) for field in ("person_id", "person_name", "department")},
        run=run,
        previous=previous.text if previous else None,
        current=current.text if current else None,
        change=change,
        facts=found.facts if found else [],
        size=(found.size if found else _SIZES[change]) + (0.5 if failures else 0),
        newly_unstable=bool(found and found.current_unstable and not found.previous_unstable),
        failed_checks=failures,
        failed_later_checks=[failure for failure in later_failures if failure not in failures],
        reference=approved.reply if approved else None,
        approved=bool(approved and current and _is_approved(approved, current.replies)),
        without_reference=_pair(row | {"reference_then": None}, run, base, judged) if withdrawn else None,
        input_differs=bool(before and now and _asked_otherwise(before, now)),
        case_state=_case_state(row),
        question=asked["inbound_text"] or "",
        history=history or [],
        history_state="unreadable" if history is None else row["history_state"],
        comment=(row["production"] or {}).get("comment"),
        previous_side=previous,
        current_side=current,
    )


def _reference(found: Any, now: Any) -> Any:
    """A reference that answers another question is none."""
    if found and now and found["fingerprint"] == now["fingerprint"]:
        return found | {"run": f"reference {found['results'][0]['id']}"}
    return None


def _previous(row: Any, base: str | None) -> Any:
    production = row["production"]
    if row["previous"] or base not in (None, PRODUCTION) or not production or production.get("reply") is None:
        return row["previous"]
    return {"run": PRODUCTION, "question": production.get("question"), "results": [production]}


def _side(found: Any) -> Side | None:
    if not (found and found["results"]):
        return None
    return Side(key=found["run"], question=found["question"], results=found["results"])


def _difference(previous: list[Turn], current: list[Turn]) -> Difference:
    old, new = ([Sample(text=r.reply or "", intent=r.intent) for r in side] for side in (previous, current))
    return difference(old, new)


def _on_show(
    previous: Side | None, current: Side | None, found: Difference | None, judged: Verdict | None
) -> tuple[Side | None, Side | None]:
    """Picks each side's reply. What was judged stays on show, also when a resumed run adds repeats."""
    old_split, new_split = (found.previous_unstable, found.current_unstable) if found else (False, False)
    old_repeat, new_repeat = (judged.against_repeat, judged.repeat) if judged else (None, None)
    return (
        previous and _showing(previous, current, old_repeat, strays=old_split and not new_split),
        current and _showing(current, previous, new_repeat, strays=new_split and not old_split),
    )


def _showing(side: Side, other: Side | None, repeat: int | None, *, strays: bool) -> Side:
    """The commonest reply that the other side never gave; where only this side `strays`, the farthest."""
    own, others = [result.reply for result in side.replies], other.replies if other else []

    def telling(result: Turn) -> tuple[bool, bool, float, int]:
        new = all(result.reply != theirs.reply for theirs in others)
        distance = _difference(others[:1], [result]).size if strays else 0
        return result.repeat == repeat, new, distance, own.count(result.reply)

    return side.model_copy(update={"shown": max(side.replies, key=telling, default=None)})


def _is_approved(reference: Turn, replies: list[Turn]) -> bool:
    """An approval covers the other repeats of its own run, and elsewhere only the very same text."""
    own = any(result.id == reference.id for result in replies)
    if not (own or {result.reply for result in replies} == {reference.reply}):
        return False
    return _difference([reference], replies).change in ("same", "wording")


def _asked_otherwise(before: Any, now: Any) -> bool:
    field = "fingerprint" if "fingerprint" in before else "question"
    return bool(before[field] != now[field])


def _case_state(row: Any) -> Any:
    if not row["is_case"]:
        return "none"
    if row["case_fingerprint"] is None:
        return "deleted"
    return (
        "unchanged"
        if row["case_fingerprint"] == (row["current"] or row["previous"])["fingerprint"]
        else "changed"
    )


def _failures(stored: Any, current: Side | None) -> list[str]:
    if not (stored and current):
        return []
    checks = Checks.model_validate(stored)
    return list(dict.fromkeys(failure for result in current.replies for failure in _failed(checks, result)))


def _failed(checks: Checks, result: Turn) -> list[str]:
    return failed_checks(
        checks, result.reply or "", LogParams(intent=result.intent, retrieved=result.retrieved)
    )
