"""Searching the call logs, and rebuilding a turn with its history."""

import base64
import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, get_args

from evalcore.errors import InputError, NotFoundError
from evalcore.models.base import Model
from evalcore.models.cases import HistoryState
from evalcore.models.results import Result
from evalcore.models.turns import Message
from evalcore.scope import Scope
from evalcore.window import Window, span

Place = Literal["question", "reply", "all"]

MAX_WORDS = 100
MAX_LIMIT = 10_000
_TURNS_A_REQUEST = 500
# A search reads this many of the newest calls first. It starts no further slice in a request after these seconds.
FIRST_SLICE, SEARCH_SECONDS = 2_000, 2.0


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


class Calls(Scope):
    def search(
        self,
        text: str = "",
        *,
        place: Place = "question",
        intent: str | None = None,
        window: Window | None = None,
        days: int | None = None,
        limit: int = 50,
        after: str | None = None,
    ) -> SearchPage:
        """Calls that hold every word of `text`, or that it names by id, newest first."""
        if not 1 <= limit <= MAX_LIMIT:
            raise InputError(
                f"A page cannot hold {limit} calls.", f"Choose from 1 to {MAX_LIMIT:,}, or export."
            )
        rows: list[list[Any]] = []
        window = self._given_window(window, days)
        for page, more in self._call_pages(text, place, intent, window, limit, _position(after)):
            rows += page
            if len(rows) > limit or (len(rows) == limit and more):
                return SearchPage(calls=_calls(rows[:limit]), next=_cursor(rows[limit - 1]))
        return SearchPage(calls=_calls(rows), next=None)

    def turn(self, *, call: str | None = None, feedback: str | None = None) -> Turn:
        """One call, or one feedback row, with its history."""
        if (call is None) == (feedback is None):
            raise InputError(
                "A turn is named by a call or by a feedback row.", "Give exactly one of the two."
            )
        return self.turns(
            calls=[call] if call is not None else [], feedback=[feedback] if call is None else []
        )[0]

    def turns(self, *, calls: Sequence[str | None] = (), feedback: Sequence[str | None] = ()) -> list[Turn]:
        found: list[Turn] = []
        for kind, noun, given in (("calls", "call", calls), ("feedback", "feedback row", feedback)):
            ids = list(dict.fromkeys(str(id).strip() for id in given))
            for start in range(0, len(ids), _TURNS_A_REQUEST):
                batch = ids[start : start + _TURNS_A_REQUEST]
                rows = self._turn_rows(kind, batch)
                known = {row["call_id"] if kind == "calls" else row["rating"]["id"] for row in rows}
                for id in batch if len(rows) < len(batch) else ():
                    # It may be another spelling of an id that was found, such as a uuid in capitals.
                    if id not in known and not (rows and self._turn_rows(kind, [id])):
                        raise NotFoundError(
                            f"There is no {noun} {id[:80]}.",
                            "Check the id, and that it belongs to this source and organisation.",
                        )
                found += map(Turn.model_validate, rows)
        return found

    def _turn_rows(self, kind: str, ids: list[str]) -> Any:
        return self.store.call("turns", history=self.settings.history_limit, **{kind: ids})

    def _call_pages(
        self,
        text: str,
        place: Place,
        intent: str | None,
        window: Window | None,
        size: int,
        after: tuple[str | None, str | None] = (None, None),
        **options: Any,
    ) -> Iterator[tuple[list[list[Any]], bool]]:
        """Pages of at most `size` rows, each with whether another row is known to follow."""
        words = list(dict.fromkeys(text.split()))
        if len(words) > MAX_WORDS or len(text) > 100 * MAX_WORDS:
            raise InputError("The search text is too long.", f"Use at most {MAX_WORDS} words.")
        if place not in get_args(Place):
            raise InputError(f"A search cannot look in {place!r}.", "Choose question, reply or all.")
        options |= {"words": words, "in": place, "intent": intent, "limit": size, **span(window, self.zone)}
        options |= {"first_slice": FIRST_SLICE, "seconds": SEARCH_SECONDS}
        while True:
            answer = self.store.call("search", after_time=after[0], after_id=after[1], **options)
            rows, more = answer["rows"][:size], len(answer["rows"]) > size
            yield rows, more
            if not (more or answer["stopped_at"]):
                return
            after = (rows[-1][1], rows[-1][0]) if more else (answer["stopped_at"], None)
            options["slice"] = None if more else answer["slice"]


def _calls(rows: list[list[Any]]) -> list[Call]:
    return [Call(**dict(zip(Call.model_fields, row, strict=True))) for row in rows]


def _cursor(row: list[Any]) -> str:
    return base64.urlsafe_b64encode(json.dumps([row[1], row[0]]).encode()).decode()


def _position(cursor: str | None) -> tuple[str | None, str | None]:
    if cursor is None:
        return None, None
    try:
        moment, call = json.loads(base64.urlsafe_b64decode(cursor))
        return datetime.fromisoformat(moment).isoformat(), str(call)
    except (ValueError, TypeError):
        raise InputError("That is not a search's cursor.", "Pass the `next` of the previous page.") from None
