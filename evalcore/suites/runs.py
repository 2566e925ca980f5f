"""Runs of test cases, and what all runs share: starting, resuming and reading them."""

import secrets
from collections.abc import Callable, Sequence
from typing import get_args

from evalcore.agents.choose import agent_for, describe_agent
from evalcore.agents.protocol import Agent
from evalcore.errors import EvalcoreError, InputError, NotFoundError
from evalcore.jobs.control import reopen, start_worker, stop_unclaimed
from evalcore.jobs.worker import Progress, Worker
from evalcore.models.results import Run, RunKind, RunReport
from evalcore.scope import Scope
from evalcore.store.api import runs as api
from evalcore.suites.cases import id_list
from evalcore.suites.replay import Replay

CONCURRENCY = 4
TIMEOUT = 60.0
LIMITS = {"concurrency": 256, "repeat": 20, "timeout": 3600}
_RUNS_OF_A_KIND = 100


def choose_agent(scope: Scope) -> Agent:
    return (scope.own_agent or agent_for)(scope.settings)


def agent_name(scope: Scope) -> str | None:
    return "builtin" if scope.own_agent else describe_agent(scope.settings)


def agent_version(scope: Scope) -> str | None:
    """Shakes hands with the agent, and raises if it cannot be used."""
    task = Replay(scope.store, choose_agent(scope))
    with Worker(scope.store, task):
        return task.version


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
    progress: Progress | None = None,
) -> RunReport:
    """Replay a suite, some cases or all. In the `background`, another process does it: poll `results`."""
    plan, ids = new_plan(scope, label, timeout, concurrency, repeat), id_list(cases)
    return launch(
        scope, lambda: api.create_run(scope.store, plan=plan, suite=suite, ids=ids), background, progress
    )


def resume(
    scope: Scope,
    run: str | None = None,
    *,
    errors: bool = False,
    concurrency: int | None = None,
    timeout: float | None = None,
    background: bool = False,
    progress: Progress | None = None,
) -> RunReport:
    """Send what a run still lacks, and with `errors` what failed. By default the newest unfinished run."""
    _check_limits(concurrency=concurrency, timeout=timeout)
    if run is None:
        newest = [r for r in list_runs(scope) if r.errors] if errors else []
        if not (newest := newest or list_runs(scope, limit=1, unfinished=True)):
            raise NotFoundError("There is no unfinished run.", "Start one with `evalcore run`.")
        run = newest[0].id
    return launch(scope, lambda: reopen(scope, run, concurrency, timeout), background, progress, errors)


def work(scope: Scope, run: str, *, errors_too: bool = False) -> None:
    """Be the worker of a run that was started in the background. What stops it is kept as the run's note."""
    try:
        with Worker(scope.editing(), Replay(scope.store, choose_agent(scope), errors_too)) as worker:
            worker.work(run)
    except EvalcoreError as error:
        stop_unclaimed(scope, run, str(error))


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
    kinds, each = [kind] if kind else get_args(RunKind), limit or _RUNS_OF_A_KIND
    found = api.runs(
        scope.store, kinds=kinds, limit=each, unfinished=unfinished, call=call, feedback=feedback
    )
    return found[:limit]


def run_summary(scope: Scope, run: str) -> Run:
    return api.run_summary(scope.store, run=run)


def get_results(scope: Scope, run: str) -> RunReport:
    return api.results(scope.store, run=run)


def new_plan(
    scope: Scope, label: str | None, timeout: float, concurrency: int = CONCURRENCY, repeat: int = 1
) -> api.RunPlan:
    _check_limits(concurrency=concurrency, repeat=repeat, timeout=timeout)
    return api.RunPlan(
        secrets.token_hex(6), concurrency, repeat, timeout, label, scope.user, agent_name(scope)
    )


def launch(
    scope: Scope,
    prepare: Callable[[], Run],
    background: bool,
    progress: Progress | None = None,
    errors_too: bool = False,
) -> RunReport:
    """`prepare` creates or reopens the run. It is not called for a viewer, or for an agent that cannot be used."""
    task = Replay(scope.editing(), choose_agent(scope), errors_too)
    if background:
        run = prepare()
        start_worker(scope, task.kind, run.id, errors_too=errors_too)
        return RunReport(run=run.id, summary=run, results=[])
    with Worker(scope.store, task, progress) as worker:
        run = prepare()
        worker.work(run.id)
    return get_results(scope, run.id)


def _check_limits(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value <= LIMITS[name]:
            raise InputError(
                f"A run's {name} cannot be {value}.", f"Choose above 0, and at most {LIMITS[name]}."
            )
