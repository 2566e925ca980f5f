"""Test cases and their references."""

from collections.abc import Sequence
from typing import Literal

from evalcore.models.base import Model
from evalcore.models.cases import CaseChange, CasePage, NewCase
from evalcore.store.client import Store, sql_function


class SavedIds(Model):
    ids: list[str] | None
    """One a case, in their order. None if `among` did not hold, and nothing was saved."""
    added: int = 0


@sql_function
def cases(
    store: Store,
    *,
    suite: str | None,
    ids: list[str] | None,
    words: list[str],
    offset: int,
    limit: int,
    count_suites: bool = False,
) -> CasePage: ...


@sql_function
def save_cases(
    store: Store,
    *,
    cases: Sequence[NewCase | CaseChange],
    reuse: Literal["never", "unedited", "always"] = "never",
    among: int | None = None,
) -> SavedIds:
    """All or none, and with `among` only if there are that many cases now.

    `reuse` says when a call or rating that already has a case gives that case, in place of a new one.
    """


@sql_function
def delete_cases(store: Store, *, ids: list[str] | None) -> None: ...


@sql_function
def approve(store: Store, *, case: str, result: str | None, author: str | None) -> None: ...
