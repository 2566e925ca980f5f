"""Reruns and variations: replaying a turn without making a case of it."""

from evalcore.logs.turns import get_turn
from evalcore.models.base import Model
from evalcore.models.calls import LoggedTurn
from evalcore.models.cases import CaseDraft
from evalcore.models.results import RunReport
from evalcore.models.turns import Turn
from evalcore.scope import Scope
from evalcore.store.api.runs import create_rerun
from evalcore.suites.items import rerun_items, variation_item
from evalcore.suites.runs import TIMEOUT, launch, new_plan


class Rerun(Model):
    run: str
    previous: str | None
    current: str | None
    """None if the agent failed; `result` then says why."""
    result: Turn


def rerun_rating(scope: Scope, feedback: str, *, timeout: float = TIMEOUT) -> Rerun:
    """Replay the turn behind a feedback row."""
    turn = get_turn(scope, feedback=feedback)
    report = rerun_turns(scope, [turn], timeout=timeout)
    result = report.results[0] if report.results else Turn(status="error", error=report.summary.note)
    return Rerun(run=report.run, previous=turn.production.reply, current=result.reply, result=result)


def rerun_turns(
    scope: Scope,
    turns: list[LoggedTurn],
    *,
    label: str | None = None,
    timeout: float = TIMEOUT,
    background: bool = False,
) -> RunReport:
    items, plan = rerun_items(scope.editing(), turns), new_plan(scope, label, timeout)
    return launch(scope, lambda: create_rerun(scope.store, plan=plan, items=items), background)


def try_variation(
    scope: Scope,
    draft: CaseDraft,
    *,
    original: Turn | None = None,
    original_question: str | None = None,
    conversation_id: str | None = None,
    background: bool = False,
) -> RunReport:
    """Replay an edited question or history beside the `original` reply."""
    original = original and original.model_copy(update={"question": original_question or original.question})
    item, plan = variation_item(draft, original, conversation_id), new_plan(scope, "Variation", TIMEOUT)
    return launch(scope, lambda: create_rerun(scope.store, plan=plan, items=[item]), background)
