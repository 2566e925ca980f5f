"""Rebuilding a call or a rating as a turn, with its history."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from evalcore.errors import InputError, NotFoundError
from evalcore.models.calls import Turn
from evalcore.scope import Scope
from evalcore.store.client import Store

if TYPE_CHECKING:
    pass

_TURNS_A_REQUEST = 500


def get_turn(scope: Scope, *, call: str | None = None, feedback: str | None = None) -> Turn:
    """One call, or one feedback row, with its history."""
    if (call is None) == (feedback is None):
        raise InputError("A turn is named by a call or by a feedback row.", "Give exactly one of the two.")
    return get_turns(
        scope, calls=[call] if call is not None else [], feedback=[feedback] if call is None else []
    )[0]


def get_turns(
    scope: Scope, *, calls: Sequence[str | None] = (), feedback: Sequence[str | None] = ()
) -> list[Turn]:
    found: list[Turn] = []
    for kind, noun, given in (("calls", "call", calls), ("feedback", "feedback row", feedback)):
        ids = list(dict.fromkeys(str(id).strip() for id in given))
        for start in range(0, len(ids), _TURNS_A_REQUEST):
            batch = ids[start : start + _TURNS_A_REQUEST]
            rows = _turn_rows(scope, kind, batch)
            known = {row["call_id"] if kind == "calls" else row["rating"]["id"] for row in rows}
            for id in batch if len(rows) < len(batch) else ():
                # It may be another spelling of an id that was found, such as a uuid in capitals.
                if id not in known and not (rows and _turn_rows(scope, kind, [id])):
                    raise NotFoundError(
                        f"There is no {noun} {id[:80]}.",
                        "Check the id, and that it belongs to this source and organisation.",
                    )
            found += map(Turn.model_validate, rows)
    return found


def _turn_rows(scope: Scope, kind: str, ids: list[str]) -> Any:
    return scope.store.call("turns", history=scope.settings.history_limit, **{kind: ids})


def not_erased(store: Store, turns: list[Turn]) -> list[Turn]:
    """The turns that may still be copied. If erasure leaves none, that is an error."""
    erased = store.call("erased", copies=[traces_of(turn) for turn in turns])
    if turns and all(erased):
        raise InputError(
            "This holds words that have been erased from evalcore, so they are not copied again.",
            "Choose another call, or write a case in your own words.",
        )
    return [turn for turn, is_erased in zip(turns, erased, strict=True) if not is_erased]


def traces_of(turn: Turn) -> dict[str, Any]:
    """All by which the store tells whose words a turn holds."""
    return turn.model_dump(include={"org_id", "person_id", "person_name", "conversation_id"}) | {
        "source_log_id": turn.call_id,
        "feedback_id": turn.rating and turn.rating.id,
        "conversation_history": turn.history,
        "production": {"created_at": turn.production.created_at},
    }
