"""Counting calls and ratings, and listing the ratings."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from evalcore.models.base import Model
from evalcore.models.issues import Fix, Undated
from evalcore.models.rows import RatingRow, Timestamp
from evalcore.store.client import Store, sql_function


class CallCount(NamedTuple):
    bucket: int
    intent: str
    calls: int


class RatingCount(NamedTuple):
    bucket: int
    intent: str
    negative: int
    positive: int
    unknown: int


class IntentCounts(Model):
    calls: list[CallCount]
    ratings: list[RatingCount]
    diagnoses: dict[str, str]
    """Each intent's latest."""
    records_positives: bool
    first_call: Timestamp | None
    """Set if the logs begin within the bounds."""
    undated: Undated | None
    fixes: list[Fix]


class RatingPage(Model):
    rows: list[RatingRow]
    stopped_at: datetime | None
    """The next page's `until`."""


@sql_function
def count_by_intent(
    store: Store, *, bounds: Sequence[datetime], diagnosed_since: datetime, undated_from: datetime | None
) -> IntentCounts:
    """Bucket 0 lies between the first two bounds. With `undated_from`, `undated` is counted too."""


@sql_function
def undated(store: Store, *, until: datetime | str) -> Undated: ...


@sql_function
def ratings(
    store: Store,
    *,
    since: datetime,
    until: datetime,
    intent: str | None,
    only_negative: bool,
    with_replies: bool,
    page_size: int,
) -> RatingPage:
    """`page_size` counts feedback rows of any intent and organisation, so a page may hold fewer, or none."""
