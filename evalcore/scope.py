"""What every use case works within: one source, one organisation or all, and the person acting."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo

from evalcore.agents.protocol import Agent
from evalcore.errors import InputError
from evalcore.models.window import Window
from evalcore.settings import Settings
from evalcore.store.api import admin
from evalcore.store.client import Store
from evalcore.store.status import Status

Source = Literal["demo", "imported", "connected"]

DEFAULT_DAYS = 30
MAX_NAME = 320


@dataclass(frozen=True)
class Scope:
    settings: Settings
    store: Store
    source: Source
    own_agent: Callable[[Settings], Agent] | None = None
    """The demo's, which stands in where the settings name none."""
    user: str | None = None
    may_edit: bool = True
    browser: str | None = None
    """Tells reviewers apart where nobody signs in, and `user` is only a name that they gave."""

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.timezone

    @property
    def reviewer(self) -> str:
        return (self.user or "")[:MAX_NAME]

    @property
    def reviewer_id(self) -> str:
        return (self.browser or self.reviewer)[:MAX_NAME]

    @property
    def can_change_schema(self) -> bool:
        """Supabase's API cannot; with only its URL and key, the SQL is pasted instead."""
        return self.source != "connected" or self.settings.database_url is not None

    def now(self) -> datetime:
        return datetime.now(UTC)

    def today(self) -> date:
        return self.now().astimezone(self.zone).date()

    def acting(self, user: str | None, *, org: str | None = None, may_edit: bool = True) -> Self:
        """The same source for one person, narrowed to `org` unless the settings already name one."""
        store = replace(self.store, org=self.store.org or org)
        return replace(self, store=store, user=user, may_edit=self.may_edit and may_edit)

    def status(self, *, choices: bool = False) -> Status:
        return admin.status(self.store, choices=choices)

    def given_window(self, window: Window | None, days: int | None) -> Window | None:
        if window and days is not None:
            raise InputError("Both a number of days and a range of dates were given.", "Give one of them.")
        return window if days is None else Window.ending(self.today(), days)

    def window(self, window: Window | None, days: int | None) -> Window:
        return self.given_window(window, days) or Window.ending(self.today(), DEFAULT_DAYS)

    def editing(self) -> Store:
        """The store, for a use case that replays, edits or judges."""
        if not self.may_edit:
            raise InputError("A viewer may read and export only.", "Ask an admin to make you an analyst.")
        return self.store
