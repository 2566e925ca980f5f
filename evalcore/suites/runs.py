"""Runs: replaying cases and turns through the agent. Here they are started, resumed and read."""

import secrets
import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from evalcore.agents.choose import agent_for, describe_agent
from evalcore.agents.protocol import Agent
from evalcore.display.wording import name_for
from evalcore.errors import EvalcoreError, InputError, NotFoundError
from evalcore.logs.turns import get_turn, not_erased
from evalcore.models.base import Model
from evalcore.models.calls import Turn
from evalcore.models.cases import CaseDraft
from evalcore.models.results import Result, Run, RunKind
from evalcore.scope import Scope
from evalcore.suites.cases import id_list, replayable

if TYPE_CHECKING:
    from evalcore.jobs.worker import Progress, Worker


CONCURRENCY = 4
TIMEOUT = 60.0
LIMITS = {"concurrency": 256, "repeat": 20, "timeout": 3600}
_RUNS_OF_A_KIND = 100
# A little longer than the store waits before it calls a silent worker dead.
_TAKEOVER_SECONDS = 9


class RunReport(Model):
    run: str
    summary: Run
    results: list[Result]


class Rerun(Model):
    run: str
    previous: str | None
    current: str | None
    """None if the agent failed; `result` then says why."""
    result: Result


def choose_agent(scope: Scope) -> Agent:
    return (scope.own_agent or agent_for)(scope.settings)


def agent_name(scope: Scope) -> str | None:
    return "builtin" if scope.own_agent else describe_agent(scope.settings)


def agent_version(scope: Scope) -> str | None:
    """Shakes hands with the agent, and raises if it cannot be used."""
    from evalcore.jobs.worker import Worker

    with Worker(scope.store, choose_agent(scope)) as worker:
        return worker.version


def run_cases(
    scope: Scope,
    suite: str | None = None,
    *,
    cases: Sequence[str] | None = None,
    concurrency: int = CONCURRENCY,
    repeat: int = 1,
    timeout: float = TIMEOUT,
    label: str | None = None,
    background: bool = False,
    progress: "Progress | None" = None,
) -> RunReport:
    """Replay a suite, some cases or all. In the `background`, another process does it: poll `results`."""
    options = {"concurrency": concurrency, "repeat": repeat, "timeout": timeout, "label": label}
    return _launch(scope, background, progress, kind="suite", suite=suite, ids=id_list(cases), **options)


def rerun_rating(scope: Scope, feedback: str, *, timeout: float = TIMEOUT) -> Rerun:
    """Replay the turn behind a feedback row, without making a case of it."""
    turn = get_turn(scope, feedback=feedback)
    report = rerun_turns(scope, [turn], timeout=timeout)
    result = report.results[0] if report.results else Result(status="error", error=report.summary.note)
    return Rerun(run=report.run, previous=turn.production.reply, current=result.reply, result=result)


def rerun_turns(
    scope: Scope,
    turns: list[Turn],
    *,
    label: str | None = None,
    timeout: float = TIMEOUT,
    background: bool = False,
) -> RunReport:
    items = {item["item"]: item for item in map(_item_of, not_erased(scope.editing(), replayable(turns)))}
    return _launch(
        scope, background, None, kind="rerun", turns=list(items.values()), label=label, timeout=timeout
    )


def try_variation(
    scope: Scope,
    draft: CaseDraft,
    *,
    original: Result | None = None,
    original_question: str | None = None,
    conversation_id: str | None = None,
    background: bool = False,
) -> RunReport:
    """Replay an edited question or history beside the `original` reply. No case is made."""
    if not draft.inbound_text.strip():
        raise InputError("A variation needs a question.", "Fill it in.")
    fields = {"inbound_text", "conversation_history", "person_id", "person_name", "department"}
    item = {
        "item": f"variation-{secrets.token_hex(6)}",
        "is_variation": True,
        "name": name_for(draft.inbound_text),
        "org_id": draft.org_id,
        "conversation_id": conversation_id,
        "input": draft.model_dump(include=fields),
        "history_state": "whole",
        "production": original and original.model_dump(mode="json") | {"question": original_question},
    }
    return _launch(scope, background, None, kind="rerun", turns=[item], label="Variation")


def resume(
    scope: Scope,
    run: str | None = None,
    *,
    errors: bool = False,
    concurrency: int | None = None,
    timeout: float | None = None,
    background: bool = False,
    progress: "Progress | None" = None,
) -> RunReport:
    """Send what a run still lacks, and with `errors` what failed. By default the newest unfinished run."""
    pace = {"concurrency": concurrency, "timeout": timeout}
    _check(pace)
    if run is None:
        newest = [r for r in list_runs(scope) if r.errors] if errors else []
        if not (newest := newest or list_runs(scope, limit=1, unfinished=True)):
            raise NotFoundError("There is no unfinished run.", "Start one with `evalcore run`.")
        run = newest[0].id
    if background:
        choose_agent(scope)
        return _in_background(scope, _reopen(scope, run, pace), errors)
    with _new_worker(scope) as worker:
        worker.work(_reopen(scope, run, pace).id, errors_too=errors, progress=progress)
    return get_results(scope, run)


def work(scope: Scope, run: str, *, errors_too: bool = False) -> None:
    """Be the worker of a run that was started in the background. What stops it is kept as the run's note."""
    try:
        with _new_worker(scope) as worker:
            worker.work(run, errors_too=errors_too)
    except EvalcoreError as error:
        _never_began(scope, run, str(error))


def cancel(scope: Scope, run: str) -> None:
    """Nothing more is sent; replies that arrive within a few seconds are still saved."""
    scope.editing().call("cancel_run", run=run)


def list_runs(
    scope: Scope,
    *,
    limit: int | None = None,
    unfinished: bool = False,
    kind: RunKind | None = None,
    call: str | None = None,
    feedback: str | None = None,
) -> list[Run]:
    """Newest first: `limit` in all, or else 100 of each kind. `call` or `feedback` asks for its reruns."""
    which = {"unfinished": unfinished, "call": call, "feedback": feedback}
    kinds = [kind] if kind else get_args(RunKind)
    rows = scope.store.call("runs", kinds=kinds, limit=limit or _RUNS_OF_A_KIND, **which)
    return [Run.model_validate(row) for row in rows[:limit]]


def run_summary(scope: Scope, run: str) -> Run:
    return Run.model_validate(scope.store.call("runs", run=run)[0])


def get_results(scope: Scope, run: str) -> RunReport:
    answer = scope.store.call("results", run=run)
    return RunReport(run=run, summary=answer["run"], results=answer["results"])


def _launch(scope: Scope, background: bool, progress: "Progress | None", **plan: Any) -> RunReport:
    plan = {"concurrency": CONCURRENCY, "repeat": 1, "timeout": TIMEOUT} | plan
    _check(plan)
    for position, item in enumerate(plan.get("turns", [])):
        item["position"] = position
    plan |= {"id": secrets.token_hex(6), "author": scope.user, "agent": agent_name(scope)}
    if background:
        choose_agent(scope)
        return _in_background(scope, Run.model_validate(scope.editing().call("create_run", **plan)), False)
    with _new_worker(scope) as worker:
        scope.store.call("create_run", **plan)
        worker.work(plan["id"], progress=progress)
    return get_results(scope, plan["id"])


def _reopen(scope: Scope, run: str, pace: dict[str, Any]) -> Run:
    deadline, late = time.monotonic() + _TAKEOVER_SECONDS, False
    while (reopened := scope.editing().call("reopen_run", run=run, unclaimed=late, **pace)["run"]) is None:
        if late:
            raise InputError(f"Run {run} is still being worked on.", "Wait for it to end, or cancel it.")
        time.sleep(0.25)
        late = time.monotonic() > deadline
    return Run.model_validate(reopened)


def _in_background(scope: Scope, run: Run, errors_too: bool) -> RunReport:
    from evalcore.jobs.background import start_worker

    start_worker(
        scope, run.id, errors_too=errors_too, on_failure=partial(partial(_never_began, scope), run.id)
    )
    return RunReport(run=run.id, summary=run, results=[])


def _never_began(scope: Scope, run: str, why: str) -> None:
    """Leaves a run alone that has been claimed or cancelled."""
    scope.editing().call("save_results", run=run, worker="", results=[], state="stopped", note=why)


def _new_worker(scope: Scope) -> "Worker":
    from evalcore.jobs.worker import Worker

    return Worker(scope.editing(), choose_agent(scope))


def _check(plan: dict[str, Any]) -> None:
    for name, most in LIMITS.items():
        if plan.get(name) is not None and not 0 < plan[name] <= most:
            raise InputError(
                f"A run's {name} cannot be {plan[name]}.", f"Choose above 0, and at most {most}."
            )


def _item_of(turn: Turn) -> dict[str, Any]:
    asked = turn.model_dump(include={"person_id", "person_name", "department"})
    return turn.model_dump(include={"org_id", "conversation_id", "history_state"}) | {
        "item": f"feedback-{turn.rating.id}" if turn.rating else f"call-{turn.call_id}",
        "name": name_for(turn.question or ""),
        "source_log_id": turn.call_id,
        "feedback_id": turn.rating.id if turn.rating else None,
        "input": asked | {"inbound_text": turn.question, "conversation_history": turn.history},
        "production": turn.as_production(),
    }
