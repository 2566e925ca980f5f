from datetime import UTC, datetime, timedelta

import pytest

from evalcore.errors import NotFoundError
from tests.logs.recount import Recount
from tests.logs.traffic import ORGS, random_traffic
from tests.parts.team import new_id

NOON = datetime(2026, 6, 8, 12, tzinfo=UTC)


def said(turn):
    return [(message.role, message.content) for message in turn.history]


@pytest.mark.parametrize("kept", [15, 2, 0])
def test_every_call_and_rating_has_the_history_that_plain_python_gives_it(logs, kept):
    traffic = random_traffic(seed=kept, conversations=70, strays=0).load(logs)
    app, recount = logs.connect(history_limit=kept), Recount(traffic)
    calls = {turn.call_id: turn for turn in app.turns(calls=[call["id"] for call in recount.calls])}
    ratings = {turn.rating.id: turn for turn in app.turns(feedback=[row["id"] for row in traffic.feedback])}

    states = set()
    for row in recount.calls + traffic.feedback:
        turn, history = (calls | ratings)[row["id"]], recount.history(row["message_id"])
        states.add(turn.history_state)
        assert said(turn) == ((history or [])[-kept:] if kept else [])
        assert turn.history_state == (
            "missing" if history is None else "cut" if len(history) > kept else "whole"
        )
    assert states == {"missing", "cut", "whole"}
    for row in traffic.feedback:
        assert ratings[row["id"]].call_id == (recount.log_of(row) or {}).get("id")


def test_a_log_without_a_message_is_placed_by_its_question(logs):
    talk = logs.turn("How many days?", "Twelve.", at=NOON)["conversation"]
    second = logs.turn("And next year?", at=NOON + timedelta(1), conversation=talk, message_id=None)
    logs.turn("And next year?", at=NOON + timedelta(2), conversation=talk)
    assert said(logs.connect().turn(call=second["call"])) == [
        ("user", "How many days?"),
        ("assistant", "Twelve."),
    ]


def test_a_call_shows_the_rating_of_any_of_its_own_replies_and_of_no_other(logs):
    talk, times = new_id(), [NOON + timedelta(minutes=n) for n in range(4)]
    unanswered, question, _, second_reply = logs.insert(
        "messages",
        *(
            {"conversation_id": talk, "from_self": n > 1, "text": f"m{n}", "created_at": times[n]}
            for n in range(4)
        ),
    )
    calls = logs.insert(
        "ai_call_logs", *({"message_id": id, "created_at": NOON} for id in (unanswered, question))
    )
    [rating] = logs.insert(
        "ai_feedback", {"message_id": second_reply, "rating": "negative", "created_at": NOON}
    )
    first, second = (logs.connect().turn(call=call) for call in calls)
    assert (first.question, first.production.reply, first.rating) == ("m0", None, None)
    assert (second.question, second.production.reply, second.rating.id) == ("m1", "m2", rating)


def test_an_unknown_id_a_replay_and_another_organisations_call_are_not_found(team):
    theirs = team.turn("Theirs", rating="negative", org_id=ORGS[1])
    [replay] = team.insert(
        "ai_call_logs", {"conversation_id": "eval-1", "org_id": ORGS[0], "created_at": NOON}
    )
    app = team.connect(org_id=ORGS[0])
    for id in (new_id(), "not an id", replay, theirs["call"], theirs["feedback"]):
        for kind in ("call", "feedback"):
            with pytest.raises(NotFoundError, match=id):
                app.turn(**{kind: id})


def test_one_id_in_two_spellings_is_one_turn_and_the_missing_one_is_named(team):
    call, unknown = team.turn("One")["call"], new_id()
    app = team.connect()
    assert [turn.call_id for turn in app.turns(calls=[call, call.upper()])] == [call]
    with pytest.raises(NotFoundError, match=unknown):
        app.turns(calls=[call.upper(), unknown])
