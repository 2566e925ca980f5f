"""Searching the call logs."""

import base64
import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any, get_args

from evalcore.errors import InputError
from evalcore.models.calls import Call, Place, SearchPage
from evalcore.models.window import Window, span
from evalcore.scope import Scope

MAX_WORDS = 100
MAX_LIMIT = 10_000
# A search reads this many of the newest calls first. It starts no further slice in a request after these seconds.
FIRST_SLICE, SEARCH_SECONDS = 2_000, 2.0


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
    rows: list[list[Any]] = []
    window = scope.given_window(window, days)
    for page, more in call_pages(scope, text, place, intent, window, limit, _position(after)):
        rows += page
        if len(rows) > limit or (len(rows) == limit and more):
            return SearchPage(calls=_calls(rows[:limit]), next=_cursor(rows[limit - 1]))
    return SearchPage(calls=_calls(rows), next=None)


def call_pages(
    scope: Scope,
    text: str,
    place: Place,
    intent: str | None,
    window: Window | None,
    size: int,
    after: tuple[str | None, str | None] = (None, None),
    **options: Any,
) -> Iterator[tuple[list[list[Any]], bool]]:
    """Pages of at most `size` rows, each with whether another row is known to follow."""
    words = list(dict.fromkeys(text.split()))
    if len(words) > MAX_WORDS or len(text) > 100 * MAX_WORDS:
        raise InputError("The search text is too long.", f"Use at most {MAX_WORDS} words.")
    if place not in get_args(Place):
        raise InputError(f"A search cannot look in {place!r}.", "Choose question, reply or all.")
    options |= {"words": words, "in": place, "intent": intent, "limit": size, **span(window, scope.zone)}
    options |= {"first_slice": FIRST_SLICE, "seconds": SEARCH_SECONDS}
    while True:
        answer = scope.store.call("search", after_time=after[0], after_id=after[1], **options)
        rows, more = answer["rows"][:size], len(answer["rows"]) > size
        yield rows, more
        if not (more or answer["stopped_at"]):
            return
        after = (rows[-1][1], rows[-1][0]) if more else (answer["stopped_at"], None)
        options["slice"] = None if more else answer["slice"]


def _calls(rows: list[list[Any]]) -> list[Call]:
    return [Call(**dict(zip(Call.model_fields, row, strict=True))) for row in rows]


def _cursor(row: list[Any]) -> str:
    return base64.urlsafe_b64encode(json.dumps([row[1], row[0]]).encode()).decode()


def _position(cursor: str | None) -> tuple[str | None, str | None]:
    if cursor is None:
        return None, None
    try:
        moment, call = json.loads(base64.urlsafe_b64decode(cursor))
        return datetime.fromisoformat(moment).isoformat(), str(call)
    except (ValueError, TypeError):
        raise InputError("That is not a search's cursor.", "Pass the `next` of the previous page.") from None
