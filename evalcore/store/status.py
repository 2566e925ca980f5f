"""What is in a database, as far as that costs nothing to find out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from math import ceil

from pydantic import Field

from evalcore.models.base import Model
from evalcore.store.indexes import Index

# What one request counts well within the 8 s that Supabase allows.
_ROWS_A_REQUEST = {"calls": 750_000, "feedback": 60_000}


class Status(Model):
    version: int
    postgres: str
    role: str
    tables: dict[str, str]
    estimated_rows: dict[str, int]
    absent: list[str]
    """The optional columns that the team's tables lack, such as `calls.retrieved`."""
    missing_indexes: list[Index]
    trigram_schema: str | None
    call_span: tuple[datetime, datetime] | None
    """The first and last call, where there are so many that counting may have to go in pieces."""
    # These three come from the newest 20,000 calls, and only when asked for.
    newest_call: datetime | None = None
    intents: list[str] = Field(default_factory=list)
    organisations: list[str] = Field(default_factory=list)


def pieces(bounds: list[datetime], status: Status) -> Iterator[tuple[int, list[datetime]]]:
    """Cut the buckets between `bounds` into requests of a safe size, oldest first.

    Each is the number of buckets before its first one, and its own bounds.
    """
    start, end = bounds[0], bounds[-1]
    cuts = [start, end]
    if status.call_span:
        first, last = status.call_span
        count = max(ceil(status.estimated_rows.get(part, 0) / most) for part, most in _ROWS_A_REQUEST.items())
        cuts[1:1] = [
            cut for n in range(1, count) if start < (cut := first + (last - first) * n / count) < end
        ]
    for since, until in pairwise(cuts):
        inside = slice(bisect_right(bounds, since), bisect_left(bounds, until))
        yield inside.start - 1, [since, *bounds[inside], until]
