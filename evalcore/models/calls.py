"""Calls and ratings, as production logged them."""

from datetime import datetime
from typing import Any, Literal

from evalcore.models.base import Model
from evalcore.models.cases import HistoryState
from evalcore.models.results import Result
from evalcore.models.turns import Message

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


class Turn(Model):
    call_id: str | None
    """None for a rating that matches no log."""
    created_at: datetime | None
    org_id: str | None
    conversation_id: str | None
    person_id: str | None
    person_name: str | None
    department: str | None
    question: str | None
    history: list[Message]
    history_state: HistoryState
    production: Result
    rating: Rating | None

    def as_production(self) -> dict[str, Any]:
        """What a case or a rerun keeps of this turn, so that it outlives the log."""
        comment = self.rating.comment if self.rating else None
        kept = {"question": self.question, "person_name": self.person_name, "comment": comment}
        return self.production.model_dump(mode="json", exclude_defaults=True) | kept
