"""Searching the call logs."""

from collections.abc import Sequence
from datetime import datetime
from itertools import repeat

from pydantic import field_validator

from evalcore.models.base import Model
from evalcore.models.calls import Place
from evalcore.models.rows import CallRow, Timestamp
from evalcore.store.client import Store, sql_function


class Position(Model):
    """Where a search goes on: with the calls before this time, and those of this time with a lower id."""

    time: Timestamp
    id: str | None = None
    slice: float | None = None
    """How many calls a scan that ran out of time should read next."""


class FoundCalls(Model):
    rows: list[CallRow]
    """Newest first, with one more than `limit` if there is one."""
    stopped_at: Position | None
    """Set if the scan ran out of time, so that older calls may match too."""

    @field_validator("rows", mode="before")
    @classmethod
    def _from_columns(cls, columns: dict[str, list[object]]) -> list[tuple[object, ...]]:
        """The SQL sends a list for each column that was asked for, under its name."""
        return list(zip(*(columns.get(name, repeat(None)) for name in CallRow._fields), strict=False))


@sql_function
def search(
    store: Store,
    *,
    words: Sequence[str],
    place: Place,
    intent: str | None,
    ids: Sequence[str] | None,
    since: datetime,
    until: datetime,
    after: Position | None,
    limit: int,
    columns: Sequence[str],
    first_slice: int,
    seconds: float,
) -> FoundCalls:
    """A scan reads the newest `first_slice` calls first, and starts no further slice after `seconds`."""
