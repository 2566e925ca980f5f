"""Thumbs-down per intent, as counts and rates."""

from datetime import date, datetime
from typing import Literal

from pydantic import ConfigDict, Field

from evalcore.models.base import Model
from evalcore.models.calls import Rating
from evalcore.models.window import Window

Basis = Literal["rated", "calls"]


class Figures(Model):
    negative: int
    positive: int
    calls: int
    sample: int
    """What the rate is taken over: ratings, or calls for a team that records no thumbs-up."""
    rate: float | None
    interval: tuple[float, float] | None
    """Where the true rate lies with 95% confidence."""


class Issue(Figures):
    intent: str
    latest_diagnosis: str | None
    rising: bool
    previous: Figures
    daily_negative: list[int] = Field(exclude=True)
    daily_sample: list[int] = Field(exclude=True)


class Fix(Model):
    id: str
    intent: str
    fixed_on: date
    note: str
    author: str | None
    org_id: str | None
    """None for a fix that holds for all organisations."""


class Undated(Model):
    """How many rows are in no window: their time is empty, before 1970, or after today."""

    calls: int = 0
    ratings: int = 0

    def __bool__(self) -> bool:
        return bool(self.calls or self.ratings)


class IssueReport(Model):
    model_config = ConfigDict(serialize_by_alias=True)

    from_: date = Field(serialization_alias="from")
    to: date
    timezone: str
    basis: Basis
    intents: list[Issue]
    """The most thumbs-down first."""
    total: Figures
    previous: Figures
    logs_begin: date | None
    """The day of the very first call, if the logs therefore miss some or all of the previous window."""
    unknown_ratings: int
    """Ratings whose value is neither negative nor positive under the mapping."""
    undated: Undated
    fixes: list[Fix]

    @property
    def window(self) -> Window:
        return Window(self.from_, self.to)

    def issue(self, intent: str) -> Issue | None:
        return next((issue for issue in self.intents if issue.intent == intent), None)


class RatedTurn(Rating):
    created_at: datetime
    intent: str
    question: str | None
    reply: str | None
    """Left out of lists; an export and `turn` have it."""
    message_id: str | None
    call_id: str | None
    org_id: str | None
