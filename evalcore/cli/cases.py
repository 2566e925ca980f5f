"""`cases`: making, listing, approving and deleting test cases."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from evalcore.cli.dialogue import if_slow
from evalcore.cli.files import naming_options
from evalcore.cli.opening import opened
from evalcore.cli.options import Days, From, Json, RunId, Suite, To, run_id, window_of
from evalcore.cli.output import Output
from evalcore.cli.streams import note
from evalcore.display.wording import counted, shortened
from evalcore.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from evalcore.models.cases import Case
    from evalcore.suites.cases import Saved

_MOST_SHOWN_AFTER_SAVING = 20

IntoSuite = Annotated[str | None, Option("--suite", metavar="S", help="Put the cases in this suite.")]

app = Typer(help="Add, list, import, approve and delete test cases.")


@app.command()
def add(
    log: Annotated[list[str] | None, Option(metavar="ID", help="A call; may be repeated.")] = None,
    feedback: Annotated[
        list[str] | None, Option(metavar="ID", help="A feedback row; may be repeated.")
    ] = None,
    intent: Annotated[str | None, Option(metavar="X", help="Every thumbs-down of this intent.")] = None,
    days: Days = None,
    first: From = None,
    last: To = None,
    suite: IntoSuite = None,
    as_json: Json = False,
) -> None:
    """Keep calls or thumbs-down as test cases, each with its history."""
    if not (log or feedback or intent is not None):
        raise InputError(
            "Nothing was named to make a case of.", "Give --log ID, --feedback ID or --intent X."
        )
    with opened(as_json) as (workspace, out), if_slow("Rebuilding the histories…"):
        window = window_of(workspace, days, first, last)
        if window and intent is None:
            raise InputError("A window goes with --intent only.", "Leave it out, or give --intent X.")
        saved = workspace.add_cases(
            calls=log or (), feedback=feedback or (), intent=intent, window=window, suite=suite
        )
    _show_saved(out, saved)


@app.command("list")
def list_(suite: Suite = None, as_json: Json = False) -> None:
    """List the test cases, oldest first."""
    with opened(as_json) as (workspace, out):
        cases = workspace.cases(suite)
    out.json(cases=cases)
    _show_cases(out, cases)
    out.line(counted(len(cases), "case") + ("." if suite is None else f" in the suite “{suite}”."))


@app.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="CSV, XLSX, JSON or JSONL.")],
    suite: IntoSuite = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="FIELD=HEADER", help="Take a field from this column; may be repeated."),
    ] = None,
    header: Annotated[
        bool | None, Option(help="Whether the first row is a header, where none is recognised.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Import test cases from a file, whole or not at all."""
    columns: dict[str, str | None] = {}
    for choice in column or ():
        field, equals, heading = choice.partition("=")
        if not equals:
            raise InputError(
                f"--column {choice} names no header.", 'Write it as in --column "inbound_text=Vraag".'
            )
        columns[field.strip()] = heading or None
    with opened(as_json) as (workspace, out), naming_options(), if_slow(f"Importing {file}…"):
        saved = workspace.import_cases(file, suite=suite, columns=columns, header=header)
    _show_saved(out, saved)


@app.command()
def approve(
    case: Annotated[str, Argument(metavar="CASE", help="A case's id.")],
    run: RunId,
    repeat: Annotated[
        int | None, Option(metavar="N", min=1, help="Which repeat; by default the one that compare shows.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a run's reply the case's reference, which later comparisons use."""
    with opened(as_json) as (workspace, out):
        case, run = workspace.case(case).id, run_id(workspace, run)
        sides = [pair.current_side for pair in workspace.compare_case(case, run).pairs if pair.current_side]
        replies = [
            r for side in sides for r in side.replies if (r.repeat == repeat if repeat else r == side.shown)
        ]
        if not replies:
            raise NotFoundError(
                f"Run {run} has no reply to case {case}" + (f" in repeat {repeat}." if repeat else "."),
                "Name a run in which it succeeded.",
            )
        workspace.approve(case, replies[0].id)
    out.json(case=case, run=run, result=replies[0].id, reference=replies[0].reply)
    out.line(f"The reference of case {case} is now:\n{replies[0].reply}")


@app.command()
def delete(
    ids: Annotated[list[str], Argument(metavar="CASE...", help="The cases' ids.")], as_json: Json = False
) -> None:
    """Delete test cases. Their results stay."""
    ids = list(dict.fromkeys(ids))
    with opened(as_json) as (workspace, out):
        workspace.delete_cases(ids)
    out.json(deleted=ids)
    out.line(f"Deleted {counted(len(ids), 'case')}. The results stay.")


def _show_saved(out: Output, saved: "Saved") -> None:
    out.json(saved)
    _show_cases(out, saved.cases[:_MOST_SHOWN_AFTER_SAVING])
    if (more := len(saved.cases) - _MOST_SHOWN_AFTER_SAVING) > 0:
        out.line(f"… and {more:,} more, which `evalcore cases list` shows.")
    out.line(str(saved))
    for notice in saved.notices:
        note(notice)
    if saved.without_question:
        note(f"Left out: {saved.without_question:,} whose question is in no log or message.")


def _show_cases(out: Output, cases: list["Case"]) -> None:
    out.table(
        ["Case", "Last result", "Name and suites"],
        (
            [
                case.id,
                case.last_status or "not run",
                shortened(case.name or case.inbound_text)
                + "".join(f" [{shortened(suite)}]" for suite in case.suites),
            ]
            for case in cases
        ),
    )
