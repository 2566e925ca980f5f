"""`search`: finding calls."""

from typing import Annotated

from typer import Argument, Option

from evalcore.cli.opening import opened
from evalcore.cli.options import AnyIntent, Days, From, Json, Place, To, window_of
from evalcore.display.wording import counted, shortened


def search(
    text: Annotated[str, Argument(metavar="TEXT", help="Words that must all occur, or an id.")] = "",
    place: Place = "question",
    intent: AnyIntent = None,
    days: Days = None,
    first: From = None,
    last: To = None,
    limit: Annotated[int, Option(metavar="N", help="Calls a page.")] = 50,
    after: Annotated[str | None, Option(metavar="CURSOR", help="Where the previous page ended.")] = None,
    as_json: Json = False,
) -> None:
    """Search the call logs, newest first."""
    with opened(as_json) as (workspace, out):
        window = window_of(workspace, days, first, last)
        page = workspace.search(text, place=place, intent=intent, window=window, limit=limit, after=after)
    out.json(page)
    out.table(
        ["Call", "Question and reply"],
        (
            [
                f"{call.id}\n{out.time(call.created_at)}  {shortened(call.intent or '(no intent)', 18)}",
                f"Q: {shortened(call.question)}\nA: {shortened(call.reply)}",
            ]
            for call in page.calls
        ),
    )
    if page.next:
        out.line(f"{counted(len(page.calls), 'call')}. For the next page add: --after {page.next}")
    else:
        out.line(f"{counted(len(page.calls), 'call')}." if page.calls else "No call matches.")
