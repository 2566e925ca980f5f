"""Pairs each case's current reply with its previous one, and says how they differ."""

from typing import Any

from evalcore.analysis.changes import Difference, Sample, difference
from evalcore.analysis.checks import failed_checks
from evalcore.errors import NotFoundError
from evalcore.models.cases import Checks
from evalcore.models.pairs import Change, Comparison, Pair, Side
from evalcore.models.results import Result
from evalcore.models.turns import LogParams, read_history
from evalcore.scope import Scope
from evalcore.window import span

PRODUCTION = "production"
# Where a pair without two replies sorts: errors first, and unpaired cases between content and wording.
_SIZES: dict[Change, float] = {"error": 2, "removed": 0.5, "added": 0.5}


class Compare(Scope):
    def compare(self, base: str | None, run: str, *, histories: bool = False) -> Comparison:
        """`run` against another run, against `"production"`, or with None against each case's previous success.

        Except against production, a reference that was approved before `run` is the previous side.
        """
        return _comparison(self.store.call("pairs", run=run, base=base, histories=histories), base)

    def compare_case(self, case: str, run: str, base: str | None = None) -> Comparison:
        """The same for one case, with its history and the prompts."""
        comparison = _comparison(self.store.call("pairs", run=run, base=base, item=case), base)
        if not comparison.pairs:
            raise NotFoundError(
                f"Run {run} has no case {case[:80]}.", "Open the run, and pick one of its cases."
            )
        return comparison

    def runs_of(self, case: str) -> list[str]:
        """The ids of the runs with a result for this case, newest first."""
        return list(self.store.call("runs_of", item=case, **span(None, self.zone)))


def _comparison(answer: Any, base: str | None) -> Comparison:
    pairs = [_pair(row, answer["run"]["id"], base) for row in answer["pairs"]]
    pairs.sort(key=lambda pair: -pair.size)
    return Comparison(run=answer["run"], base=base, pairs=pairs, verdicts=answer["verdicts"])


def _pair(row: Any, run: str, base: str | None) -> Pair:
    asked, now = row["input"], row["current"]
    reference = _if_asked_alike(row["reference"], now)
    before = _previous(row, base)
    previous, current = _side(before), _side(now)

    found = None
    change: Change
    if current is None:
        change = "removed"
    elif len(current.replies) < len(current.results) or (previous and not previous.replies):
        change = "error"
    elif previous is None:
        change = "added"
    else:
        found = _difference(previous, current)
        change = found.change

    failures = _failures(row["checks"], current)
    history = read_history(asked.get("conversation_history"))
    return Pair(
        **{field: row[field] for field in ("case", "name", "org_id", "conversation_id", "source_log_id")},
        **{field: asked.get(field) for field in ("person_id", "person_name", "department")},
        run=run,
        previous=previous.text if previous else None,
        current=current.text if current else None,
        change=change,
        facts=found.facts if found else [],
        size=(found.size if found else _SIZES[change]) + (0.5 if failures else 0),
        newly_unstable=bool(found and found.current_unstable and not found.previous_unstable),
        failed_checks=failures,
        approved=_agrees(_side(reference), current),
        input_differs=bool(before and now and _asked_otherwise(before, now)),
        case_state=_case_state(row),
        question=asked["inbound_text"] or "",
        history=history or [],
        history_state="unreadable" if history is None else row["history_state"],
        comment=(row["production"] or {}).get("comment"),
        previous_side=previous,
        current_side=current,
    )


def _if_asked_alike(reference: Any, now: Any) -> Any:
    """A reference that answers another question is none."""
    return reference if reference and now and reference["print"] == now["print"] else None


def _previous(row: Any, base: str | None) -> Any:
    if base != PRODUCTION and (reference := _if_asked_alike(row["reference_then"], row["current"])):
        return reference
    production = row["production"]
    if row["previous"] or base not in (None, PRODUCTION) or not production or production.get("reply") is None:
        return row["previous"]
    return {"run": PRODUCTION, "question": production.get("question"), "results": [production]}


def _side(found: Any) -> Side | None:
    if not (found and found["results"]):
        return None
    key = found.get("run") or f"reference {found['results'][0]['id']}"
    return Side(key=key, question=found["question"], results=found["results"])


def _difference(previous: Side, current: Side) -> Difference:
    old, new = (
        [Sample(text=r.reply or "", intent=r.intent) for r in side.replies] for side in (previous, current)
    )
    return difference(old, new)


def _agrees(reference: Side | None, current: Side | None) -> bool:
    if not (reference and current and current.replies):
        return False
    return _difference(reference, current).change in ("same", "wording")


def _asked_otherwise(before: Any, now: Any) -> bool:
    field = "print" if "print" in before else "question"
    return bool(before[field] != now[field])


def _case_state(row: Any) -> Any:
    if not row["is_case"]:
        return "none"
    if row["case_print"] is None:
        return "deleted"
    return "unchanged" if row["case_print"] == (row["current"] or row["previous"])["print"] else "changed"


def _failures(stored: Any, current: Side | None) -> list[str]:
    if not (stored and current):
        return []
    checks = Checks.model_validate(stored)
    return list(dict.fromkeys(failure for result in current.replies for failure in _failed(checks, result)))


def _failed(checks: Checks, result: Result) -> list[str]:
    return failed_checks(
        checks, result.reply or "", LogParams(intent=result.intent, retrieved=result.retrieved)
    )
