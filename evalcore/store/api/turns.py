"""Logged turns."""

from collections.abc import Sequence

from evalcore.models.calls import LoggedTurn
from evalcore.store.client import Store, sql_function


@sql_function
def turns(
    store: Store, *, history: int, calls: Sequence[str] = (), feedback: Sequence[str] = ()
) -> list[LoggedTurn]:
    """Each with at most `history` earlier messages. An unknown id is left out."""
