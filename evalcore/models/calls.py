"""Calls and ratings, as production logged them."""

from datetime import datetime
from typing import Literal

from evalcore.models.base import Model
from evalcore.models.copies import Origin
from evalcore.models.turns import HistoryState, Message, Turn

Place = Literal["question", "reply", "all"]


class Call(Model):
    id: str
    created_at: datetime
    intent: str | None
    question: str | None
    reply: str | None


class SearchPage(Model):
    calls: list[Call]
    next: str | None
    """Pass it as `after` for the next page. None on the last."""


class Rating(Model):
    id: str
    created_at: datetime | None
    rating: str
    """`negative`, `positive`, or a value that the mapping does not know."""
    comment: str | None
    diagnosis: str | None
    model_diagnosis: str | None
    other_reply: str | None = None
    """What was rated, where the call that this rating is shown with logged another reply."""


class LoggedTurn(Origin):
    """A turn from production, with whose it is and how it was rated."""

    created_at: datetime | None
    """Of the call, or else of its rating."""
    history_state: HistoryState
    production: Turn
    rating: Rating | None

    @property
    def call_id(self) -> str | None:
        """None for a rating that matches no log."""
        return self.source_log_id

    @property
    def question(self) -> str | None:
        return self.production.question

    @property
    def history(self) -> list[Message]:
        return self.production.history
