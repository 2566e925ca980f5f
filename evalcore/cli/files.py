"""`export`, `report` and `import`: files out and in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from evalcore.cli.dialogue import confirm, if_slow
from evalcore.cli.opening import opened, read_settings
from evalcore.cli.options import (
    AnyIntent,
    Days,
    Excel,
    From,
    Json,
    Place,
    Suite,
    To,
    Yes,
    base_id,
    run_id,
    window_of,
)
from evalcore.cli.output import Output
from evalcore.cli.streams import note
from evalcore.display.wording import counted
from evalcore.errors import InputError

_OPTIONS = {"place": "--in", "only_negative": "--negative"}
_CHOOSING = {
    "columns": "--column inbound_text=HEADER",
    "header": "--header or --no-header",
    "dates": "--dates day-first or --dates month-first",
}


def export(
    subject: Annotated[
        Literal["calls", "feedback", "issues", "cases", "results"], Argument(help="What to export.")
    ],
    file: Annotated[Path, Argument(metavar="FILE", help="Ends in .csv, .xlsx or .jsonl.")],
    days: Days = None,
    first: From = None,
    last: To = None,
    text: Annotated[str | None, Option(metavar="WORDS", help="Only calls or cases with this text.")] = None,
    place: Place = "question",
    intent: AnyIntent = None,
    negative: Annotated[bool, Option("--negative", help="Only thumbs-down.")] = False,
    suite: Suite = None,
    run: Annotated[str | None, Option("--run", metavar="RUN", help="Only this run's results.")] = None,
    base: Annotated[
        str | None, Option(metavar="BASE_RUN", help="What results are compared with; previous by default.")
    ] = None,
    excel: Excel = "english",
    as_json: Json = False,
) -> None:
    """Write calls, feedback, issues, cases or results to a file."""
    from evalcore.models.selection import FILTERS, Selection

    allowed = [_OPTIONS.get(field, f"--{field}") for field in FILTERS[subject] if field != "ids"]
    given = {"--text": text, "--intent": intent, "--suite": suite, "--run": run, "--base": base}
    given |= {"--in": None if place == "question" else place, "--negative": "on" if negative else None}
    for name, value in given.items():
        if value is not None and name not in allowed:
            raise InputError(f"{name} does not filter {subject}.", f"Choose from {', '.join(allowed)}.")
    with opened(as_json) as (workspace, out), if_slow(f"Writing {file}…"):
        chosen = Selection(
            window=window_of(workspace, days, first, last),
            text=text or "",
            place=place,
            intent=intent,
            only_negative=negative,
            suite=suite,
            run=None if run is None else run_id(workspace, run),
            base=None if base is None else base_id(workspace, base),
        )
        written = workspace.export(subject, file, chosen, excel=excel)
    out.json(written, file=file)
    out.line(f"Wrote {counted(written.rows, 'row')} to {file}.")
    for notice in written.notices:
        note(notice)


def report(
    file: Annotated[
        Path | None, Argument(metavar="FILE", help="By default evalcore-report-DATE.html.")
    ] = None,
    days: Days = None,
    first: From = None,
    last: To = None,
    as_json: Json = False,
) -> None:
    """Write an HTML report to send round. It holds nothing that people wrote."""
    from evalcore.exports.report import report_html
    from evalcore.files.writer import replacing

    with opened(as_json) as (workspace, out), if_slow("Drawing the charts…"):
        window = window_of(workspace, days, first, last)
        file = file or Path(f"evalcore-report-{window.last if window else workspace.today()}.html")
        content = report_html(workspace, window).encode()
        with replacing(file) as stream:
            stream.write(content)
    out.json(file=file)
    out.line(f"Wrote {file}.")


def import_(
    kind: Annotated[Literal["calls", "messages", "feedback"], Argument(help="Which table the file holds.")],
    file: Annotated[Path, Argument(metavar="FILE", help="An export of that table.")],
    dates: Annotated[
        Literal["day-first", "month-first"] | None, Option(help="How to read a date such as 01/02/2026.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Load logs into the local database. They then open in place of the demo."""
    from evalcore.admin.imports import import_logs

    settings, source = read_settings()
    out = Output(settings, source if source == "connected" else "imported", as_json=as_json)
    with naming_options(), if_slow(f"Importing {file}…"):
        imported = import_logs(settings, kind, file, dates=dates)
    out.json(imported)
    out.line(
        f"{imported.added:,} added, {imported.replaced:,} replaced. `evalcore use demo` goes back to the demo."
    )
    for notice in imported.notices:
        note(notice)


def remove_logs(yes: Yes = False, as_json: Json = False) -> None:
    """Remove all imported logs. Test cases and runs stay."""
    from evalcore.admin import imports

    settings, source = read_settings()
    out = Output(settings, source if source == "connected" else "imported", as_json=as_json)
    confirm("Remove all imported calls, messages and feedback?", yes=yes, otherwise="Nothing was removed.")
    imports.remove_logs(settings)
    out.json()
    out.line("The imported logs are removed. `evalcore use demo` opens the demo.")


@contextmanager
def naming_options() -> Iterator[None]:
    """Adds the option by which a command makes the choice that a file asks for."""
    from evalcore.files.source import ChoiceError

    try:
        yield
    except ChoiceError as error:
        raise InputError(error.cause, f"{error.remedy} Add {_CHOOSING[error.choice]}.") from error
