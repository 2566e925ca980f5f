"""Fix marks."""

from datetime import date

from evalcore.models.issues import Fix
from evalcore.store.client import Store, sql_function


@sql_function
def mark_fix(store: Store, *, intent: str, fixed_on: date, note: str, author: str | None) -> Fix:
    """Gives the mark that is already there, if it says the same."""


@sql_function
def edit_fix(store: Store, *, id: str, fixed_on: date, note: str, author: str | None) -> Fix: ...


@sql_function
def remove_fix(store: Store, *, id: str) -> None: ...
