"""What the agent retrieved, and which version of it answered."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from evalcore.models.causes import Retrieval
from evalcore.store.client import Store, sql_function


class VersionCount(NamedTuple):
    bucket: int
    kind: Literal["call", "model", "version", "prompt"]
    """`call` counts the whole sample, under an empty value. A `prompt` value is the hash of one line."""
    value: str
    calls: int


@sql_function
def documents(store: Store, *, intent: str, since: datetime, until: datetime) -> Retrieval: ...


@sql_function
def count_versions(store: Store, *, bounds: Sequence[datetime], one_in: int) -> list[VersionCount]:
    """From a sample of the calls. Bucket 0 lies between the first two bounds."""
