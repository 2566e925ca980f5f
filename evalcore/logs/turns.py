"""Rebuilding a call or a rating as a turn, with its history."""

from collections.abc import Callable, Sequence

from evalcore.display.wording import name_for
from evalcore.errors import InputError, NotFoundError
from evalcore.models.calls import LoggedTurn
from evalcore.models.copies import Snapshot, TurnCopy
from evalcore.scope import Scope
from evalcore.store.api import erasure
from evalcore.store.api import turns as api
from evalcore.store.client import Store

_TURNS_A_REQUEST = 500


def get_turn(scope: Scope, *, call: str | None = None, feedback: str | None = None) -> LoggedTurn:
    """One call, or one feedback row, with its history."""
    if call is not None and feedback is None:
        return get_turns(scope, calls=[call])[0]
    if feedback is not None and call is None:
        return get_turns(scope, feedback=[feedback])[0]
    raise InputError("A turn is named by a call or by a feedback row.", "Give exactly one of the two.")


def get_turns(scope: Scope, *, calls: Sequence[str] = (), feedback: Sequence[str] = ()) -> list[LoggedTurn]:
    store, history = scope.store, scope.settings.history_limit
    return [
        *_find_all("call", calls, lambda ids: api.turns(store, history=history, calls=ids)),
        *_find_all("feedback row", feedback, lambda ids: api.turns(store, history=history, feedback=ids)),
    ]


def _find_all(
    noun: str, given: Sequence[str], find: Callable[[list[str]], list[LoggedTurn]]
) -> list[LoggedTurn]:
    ids = list(dict.fromkeys(str(id).strip() for id in given))
    found: list[LoggedTurn] = []
    for start in range(0, len(ids), _TURNS_A_REQUEST):
        batch = ids[start : start + _TURNS_A_REQUEST]
        turns = find(batch)
        known = {turn.call_id if noun == "call" else turn.feedback_id for turn in turns}
        for id in batch if len(turns) < len(batch) else ():
            # It may be another spelling of an id that was found, such as a uuid in capitals.
            if id not in known and not (turns and find([id])):
                raise NotFoundError(
                    f"There is no {noun} {id[:80]}.",
                    "Check the id, and that it belongs to this source and organisation.",
                )
        found += turns
    return found


def copy_of(turn: LoggedTurn) -> TurnCopy:
    """What a case or a rerun keeps of a turn."""
    comment = turn.rating.comment if turn.rating else None
    return TurnCopy(
        **dict(turn.origin),
        name=name_for(turn.question or ""),
        inbound_text=turn.question,
        conversation_history=turn.history,
        history_state=turn.history_state,
        production=Snapshot.of(turn.production, person_name=turn.person_name, comment=comment),
    )


def not_erased(store: Store, turns: list[LoggedTurn]) -> list[LoggedTurn]:
    """The turns that may still be copied. If erasure leaves none, that is an error."""
    traces = {
        n: erasure.Traces(
            **dict(turn.origin), conversation_history=turn.history, said_at=turn.production.created_at
        )
        for n, turn in enumerate(turns)
    }
    erased = erasure.erased(store, traces=traces)
    if turns and len(erased) == len(turns):
        raise InputError(
            "This holds words that have been erased from evalcore, so they are not copied again.",
            "Choose another call, or write a case in your own words.",
        )
    return [turn for n, turn in enumerate(turns) if n not in erased]
