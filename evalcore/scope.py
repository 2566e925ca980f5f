"""What every use case works within: one source, one organisation or all, and the person acting."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo

from evalcore.errors import InputError
from evalcore.settings import Settings
from evalcore.store.client import Store
from evalcore.store.status import Status
from evalcore.window import Window

Source = Literal["demo", "imported", "connected"]

DEFAULT_DAYS = 30


@dataclass(frozen=True)
class Scope:
    settings: Settings
    store: Store
    source: Source
    user: str | None = None
    may_edit: bool = True
    browser: str | None = None
    """Tells reviewers apart where nobody signs in, and `user` is only a name that they gave."""

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.timezone

    def now(self) -> datetime:
        return datetime.now(UTC)

    def today(self) -> date:
        return self.now().astimezone(self.zone).date()

    def acting(self, user: str | None, *, org: str | None = None, may_edit: bool = True) -> Self:
        """The same source for one person, narrowed to `org` unless the settings already name one."""
        store = replace(self.store, org=self.store.org or org)
        return replace(self, store=store, user=user, may_edit=self.may_edit and may_edit)

    def status(self, *, choices: bool = False) -> Status:
        return Status.model_validate(self.store.call("status", choices=choices))

    def _given_window(self, window: Window | None, days: int | None) -> Window | None:
        if window and days is not None:
            raise InputError("Both a number of days and a range of dates were given.", "Give one of them.")
        return window if days is None else Window.ending(self.today(), days)

    def _window(self, window: Window | None, days: int | None) -> Window:
        return self._given_window(window, days) or Window.ending(self.today(), DEFAULT_DAYS)

    def _editing(self) -> Store:
        """The store, for a use case that replays, edits or judges."""
        if not self.may_edit:
            raise InputError("A viewer may read and export only.", "Ask an admin to make you an analyst.")
        return self.store
