"""`rerun`, `run`, `runs` and `cancel`: replaying through the agent."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option
from typer.core import TyperCommand

from evalcore.cli import CHECK_FAILED, COULD_NOT_RUN
from evalcore.cli.dialogue import if_slow
from evalcore.cli.opening import opened
from evalcore.cli.options import Json, RunId, Suite, run_id
from evalcore.cli.run_display import show_run, watching
from evalcore.cli.streams import note
from evalcore.display.wording import shortened
from evalcore.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from evalcore.models.results import Run, RunReport
    from evalcore.workspace import Workspace


Timeout = Annotated[
    float | None, Option("--timeout", metavar="S", help="Seconds to wait for a reply; 60 by default.")
]


def rerun(
    feedback: Annotated[str, Argument(metavar="FEEDBACK_ID", help="A feedback row's id.")],
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Replay a rated turn, and show the reply then and now."""
    with opened(as_json) as (workspace, out), if_slow("Waiting for the agent…"):
        found = workspace.rerun(feedback, **_given(timeout=timeout))
    out.json(found)
    out.line(f"\nPrevious:\n{'(no reply was logged)' if found.previous is None else found.previous}")
    if found.result.status != "ok":
        note(f"The agent failed. {found.result.error}")
        raise Exit(CHECK_FAILED)
    out.line(f"\nCurrent:\n{found.current}")


class RunCommand(TyperCommand):
    """Typer has no option whose value may be left out, so --resume is a flag and its value an argument."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = [arg.split("=", 1) if arg.startswith(("--resume=", "--errors=")) else [arg] for arg in args]
        return super().parse_args(ctx, [part for parts in split for part in parts])


def run(
    earlier: Annotated[
        str | None, Argument(metavar="RUN", help="After --resume or --errors: which run.")
    ] = None,
    suite: Suite = None,
    cases: Annotated[
        list[str] | None, Option("--case", metavar="ID", help="Only this case; may be repeated.")
    ] = None,
    concurrency: Annotated[int | None, Option(metavar="N", help="Requests at a time; 4 by default.")] = None,
    repeat: Annotated[int | None, Option(metavar="N", help="Times each case is sent; 1 by default.")] = None,
    timeout: Timeout = None,
    label: Annotated[str | None, Option(metavar="L", help="A name for the run, such as a commit.")] = None,
    resume: Annotated[bool, Option("--resume", help="Finish RUN, or the newest unfinished run.")] = False,
    errors: Annotated[
        bool, Option("--errors", help="Send again what failed in RUN, or in the newest such run.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Replay test cases through the agent, and save each result."""
    if earlier is not None and not (resume or errors):
        raise InputError(
            f"`run` does not know what “{earlier}” is.", "Put --suite, --case or --resume before it."
        )
    if cases and (resume or errors):
        raise InputError("--case starts a new run.", "Leave it out, or leave out --resume and --errors.")
    plan = _given(concurrency=concurrency, repeat=repeat, timeout=timeout, label=label)
    with opened(as_json) as (workspace, out):
        with watching() as watch:
            if resume or errors:
                if kept := _given(repeat=repeat, label=label):
                    note(f"A run keeps its repeats and label, so --{', --'.join(kept)} has no effect.")
                which = _to_resume(workspace, earlier, suite, errors=errors)
                report = workspace.resume(
                    which, errors=errors, concurrency=concurrency, timeout=timeout, progress=watch
                )
            else:
                report = workspace.run(suite, cases=cases, progress=watch, **plan)
        failed = _failed_checks(workspace, report)
    out.json(report, failed_checks=failed)
    show_run(out, report, failed)
    if report.summary.errors or failed:
        raise Exit(CHECK_FAILED)
    if report.summary.unsent:
        raise Exit(COULD_NOT_RUN)


def _given(**options: Any) -> dict[str, Any]:
    """An option that was left out takes the workspace's default."""
    return {name: value for name, value in options.items() if value is not None}


def _to_resume(workspace: "Workspace", given: str | None, suite: str | None, *, errors: bool) -> str | None:
    if given is not None:
        return run_id(workspace, given)
    if suite is None:
        return None
    for found in workspace.runs(unfinished=not errors):
        if found.suite == suite and (found.errors or found.state != "done"):
            return found.id
    raise NotFoundError(f"The suite “{suite}” has no run to go on with.", "`evalcore runs` lists the runs.")


def _failed_checks(workspace: "Workspace", report: "RunReport") -> dict[str, list[str]]:
    # Comparing a large run takes a noticeable while, and most cases have no checks.
    cases = workspace.cases(ids=list({result.case for result in report.results if result.case}))
    if not any(case.checks.model_dump(exclude_defaults=True) for case in cases):
        return {}
    return {
        pair.case: failed
        for pair in workspace.compare(None, report.run).pairs
        if (failed := pair.failed_checks + pair.failed_later_checks)
    }


def runs(
    limit: Annotated[int, Option(metavar="N", min=1, max=10_000, help="How many.")] = 20,
    as_json: Json = False,
) -> None:
    """List the runs, newest first."""
    with opened(as_json) as (workspace, out):
        found = workspace.runs(limit=limit)
    out.json(runs=found)
    out.table(
        ["Run", "Started", "State", "Ok", "Errors", "Of", "What"],
        ([r.id, out.time(r.created_at), r.state, r.ok, r.errors, r.total, _about(r)] for r in found),
    )
    if not found:
        out.line("There are no runs yet. Start one with `evalcore run`.")


def _about(run: "Run") -> str:
    what = run.suite or ("rerun" if run.kind == "rerun" else None)
    return ", ".join(shortened(part) for part in (run.label, what, run.agent_version, run.question) if part)


def cancel(run: RunId, as_json: Json = False) -> None:
    """Stop a run; its results stay, and it can be resumed."""
    with opened(as_json) as (workspace, out):
        run = run_id(workspace, run)
        workspace.cancel(run)
        state = workspace.run_summary(run).state
    out.json(run=run, state=state)
    out.line(f"Run {run} stops within a few seconds." if state == "running" else f"Run {run} is {state}.")
