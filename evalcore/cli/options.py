"""The options and arguments that several commands share."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from evalcore.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from evalcore.models.window import Window
    from evalcore.workspace import Workspace

LATEST = "latest"

Json = Annotated[bool, Option("--json", help="Print one JSON object in place of tables.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]
Days = Annotated[int | None, Option("--days", metavar="N", help="Today and the N - 1 days before.")]
From = Annotated[str | None, Option("--from", metavar="DATE", help="The first day, as YYYY-MM-DD.")]
To = Annotated[str | None, Option("--to", metavar="DATE", help="The last day, which is included.")]
Intent = Annotated[str, Option("--intent", metavar="X", help="The intent, as `evalcore issues` spells it.")]
AnyIntent = Annotated[str | None, Option("--intent", metavar="X", help="Only this intent.")]
Suite = Annotated[str | None, Option("--suite", metavar="S", help="Only this suite.")]
Place = Annotated[Literal["question", "reply", "all"], Option("--in", help="Where the words must occur.")]
Excel = Annotated[
    Literal["english", "dutch"], Option("--excel", help="For CSV; dutch gives semicolons and decimal commas.")
]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, or latest.")]


def window_of(
    workspace: "Workspace", days: int | None, first: str | None, last: str | None
) -> "Window | None":
    from evalcore.models.window import Window

    if first is None and last is None:
        return None if days is None else Window.ending(workspace.today(), days)
    if days is not None:
        raise InputError("--days does not go with --from or --to.", "Give --days, or both dates.")
    if first is None or last is None:
        raise InputError("--from and --to need each other.", "Give both, or --days.")
    return Window(_day("--from", first), _day("--to", last))


def run_id(workspace: "Workspace", given: str) -> str:
    """`latest` is the newest run of test cases; a rerun of one thumbs-down does not count."""
    if given != LATEST:
        return given
    if newest := workspace.runs(limit=1, kind="suite"):
        return newest[0].id
    raise NotFoundError("No test cases have been run yet.", "Start with `evalcore run`.")


def base_id(workspace: "Workspace", given: str) -> str | None:
    return None if given == "previous" else run_id(workspace, given)


def _day(option: str, text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"{option} {text[:40]} is not a date.", "Write an existing day as YYYY-MM-DD."
        ) from None
