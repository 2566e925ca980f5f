"""The ratings behind the counts."""

from collections.abc import Iterator
from typing import Any

from evalcore.models.issues import RatedTurn
from evalcore.models.window import Window, span
from evalcore.scope import Scope

RATINGS_A_REQUEST = 30_000


def thumbs_down(
    scope: Scope, intent: str | None = None, window: Window | None = None, *, days: int | None = None
) -> list[RatedTurn]:
    """Every thumbs-down of an intent, or of all, newest first."""
    pages = rating_pages(
        scope, scope.window(window, days), intent, only_negative=True, stride=RATINGS_A_REQUEST
    )
    return [RatedTurn.model_validate(row) for page in pages for row in page]


def rating_pages(
    scope: Scope, window: Window | None, intent: str | None, **options: Any
) -> Iterator[list[Any]]:
    bounds = span(window, scope.zone)
    while bounds["until"]:
        answer = scope.store.call("ratings", intent=intent, **bounds, **options)
        yield answer["rows"]
        bounds["until"] = answer["stopped_at"]
