"""The ratings behind the counts."""

from collections.abc import Iterator

from evalcore.models.issues import RatedTurn
from evalcore.models.rows import RatingRow
from evalcore.models.selection import Selection
from evalcore.models.window import Window, span
from evalcore.scope import Scope
from evalcore.store.api import issues as issues_api

RATINGS_A_REQUEST = 30_000


def thumbs_down(
    scope: Scope, intent: str | None = None, window: Window | None = None, *, days: int | None = None
) -> list[RatedTurn]:
    """Every thumbs-down of an intent, or of all, newest first."""
    chosen = Selection(scope.window(window, days), intent=intent, only_negative=True)
    pages = rating_pages(scope, chosen, RATINGS_A_REQUEST, with_replies=False)
    return [RatedTurn.model_validate(row._asdict()) for page in pages for row in page]


def rating_pages(
    scope: Scope, chosen: Selection, size: int, *, with_replies: bool
) -> Iterator[list[RatingRow]]:
    wanted = None if chosen.ids is None else set(chosen.ids)
    since, until = span(chosen.window, scope.zone)
    while True:
        page = issues_api.ratings(
            scope.store,
            since=since,
            until=until,
            intent=chosen.intent,
            only_negative=chosen.only_negative,
            with_replies=with_replies,
            page_size=size,
        )
        yield [row for row in page.rows if wanted is None or row.id in wanted]
        if page.stopped_at is None:
            return
        until = page.stopped_at
