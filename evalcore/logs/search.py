"""Searching the call logs."""

import base64
import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import get_args

from evalcore.errors import InputError
from evalcore.models.calls import Call, Place, SearchPage
from evalcore.models.rows import CallRow, Timestamp
from evalcore.models.selection import Selection
from evalcore.models.window import Window, span
from evalcore.scope import Scope
from evalcore.store.api import search as search_api
from evalcore.store.api.search import Position

MAX_WORDS = 100
MAX_LIMIT = 10_000
# Enough calls to fill a page with a common word.
FIRST_SLICE = 2_000
# A scan goes on in a new request after this long, well before the database would end it.
SEARCH_SECONDS = 2.0


def search(
    scope: Scope,
    text: str = "",
    *,
    place: Place = "question",
    intent: str | None = None,
    window: Window | None = None,
    days: int | None = None,
    limit: int = 50,
    after: str | None = None,
) -> SearchPage:
    """Calls that hold every word of `text`, or that it names by id, newest first."""
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"A page cannot hold {limit} calls.", f"Choose from 1 to {MAX_LIMIT:,}, or export.")
    chosen = Selection(scope.given_window(window, days), text, place, intent)
    rows: list[CallRow] = []
    for page, more in call_pages(scope, chosen, list(Call.model_fields), limit, _position(after)):
        rows += page
        if len(rows) > limit or (len(rows) == limit and more):
            return SearchPage(calls=_calls(rows[:limit]), next=_cursor(rows[limit - 1]))
    return SearchPage(calls=_calls(rows), next=None)


def call_pages(
    scope: Scope, chosen: Selection, columns: Sequence[str], size: int, after: Position | None = None
) -> Iterator[tuple[list[CallRow], bool]]:
    """Pages of at most `size` rows, each with whether another row is known to follow."""
    words = list(dict.fromkeys(chosen.text.split()))
    if len(words) > MAX_WORDS or len(chosen.text) > 100 * MAX_WORDS:
        raise InputError("The search text is too long.", f"Use at most {MAX_WORDS} words.")
    if chosen.place not in get_args(Place):
        raise InputError(f"A search cannot look in {chosen.place!r}.", "Choose question, reply or all.")
    since, until = span(chosen.window, scope.zone)
    while True:
        found = search_api.search(
            scope.store,
            words=words,
            place=chosen.place,
            intent=chosen.intent,
            ids=chosen.ids,
            since=since,
            until=until,
            after=after,
            limit=size,
            columns=columns,
            first_slice=FIRST_SLICE,
            seconds=SEARCH_SECONDS,
        )
        rows, more = found.rows[:size], len(found.rows) > size
        yield rows, more
        after = Position(time=rows[-1].created_at, id=rows[-1].id) if more else found.stopped_at
        if after is None:
            return


def _calls(rows: list[CallRow]) -> list[Call]:
    return [Call.model_validate(row, from_attributes=True) for row in rows]


def _cursor(row: CallRow) -> str:
    return base64.urlsafe_b64encode(json.dumps([row.created_at, row.id]).encode()).decode()


def _position(cursor: str | None) -> Position | None:
    if cursor is None:
        return None
    try:
        time, call = json.loads(base64.urlsafe_b64decode(cursor))
        return Position(time=Timestamp(datetime.fromisoformat(time).isoformat()), id=str(call))
    except (ValueError, TypeError):
        raise InputError("That is not a search's cursor.", "Pass the `next` of the previous page.") from None
