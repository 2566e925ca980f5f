"""A rating is about the call that produced the rated message."""

import json
from collections import Counter
from datetime import date, timedelta

import pytest

from evalcore import Window
from tests.logs.conversations import MAPPING, START, TABLES, conversations

ALWAYS = Window(date(2026, 5, 1), date(2026, 7, 31))


@pytest.fixture
def chatbot(new_team, tmp_path):
    def create(id_type="bigint", mapping=MAPPING, **rows):
        team = new_team(TABLES.format(id=id_type), set_up=False)
        for table, some in rows.items():
            team.insert(table, *some)
        (tmp_path / "mapping.toml").write_text(mapping)
        team.connect().setup(tmp_path / "mapping.toml")
        return team

    return create


def numbered(*rows, seconds=1):
    return [
        {"id": n, "created_at": START + timedelta(seconds=n * seconds)} | row for n, row in enumerate(rows, 1)
    ]


def talk(*lines, seconds=1):
    """Lines such as "user: Hello", numbered from 1."""
    rows = [
        dict(zip(("role", "text"), line.split(": ", 1), strict=True), conversation_id="c") for line in lines
    ]
    return numbered(*rows, seconds=seconds)


def log(message, question, reply, intent="leave"):
    return {"message_id": message, "user_message": question, "response_text": reply, "intent": intent}


def vote(message, rating="negative", by=None):
    return {"message_id": message, "rating": rating, "user_id": by}


def said(turn):
    return [(message.role, message.content) for message in turn.history]


def down(app):
    return {issue.intent: issue.negative for issue in app.issues(ALWAYS).intents if issue.negative}


def check_against(truth, app, path):
    def intent(vote):
        return vote.call.intent if vote.call else "(unmatched)"

    expected = Counter((intent(vote), vote.rating) for vote in truth.votes)
    expected += Counter((call.intent, "calls") for call in truth.calls)
    issues = app.issues(ALWAYS).intents
    counts = {
        (i.intent, kind): getattr(i, kind) for i in issues for kind in ("negative", "positive", "calls")
    }
    assert +Counter(counts) == expected

    app.export("feedback", path)
    exported = {row["id"]: row for row in map(json.loads, path.read_text().splitlines())}
    listed = {rating.id: rating for rating in app.thumbs_down(window=ALWAYS)}
    turns = {turn.rating.id: turn for turn in app.turns(feedback=[vote.id for vote in truth.votes])}
    assert exported.keys() == {vote.id for vote in truth.votes}
    assert listed.keys() == {vote.id for vote in truth.votes if vote.rating == "negative"}
    for vote in truth.votes:
        right = (vote.call and vote.call.id, vote.question, vote.reply)
        turn, row = turns[vote.id], exported[vote.id]
        assert (turn.call_id, turn.question, turn.production.reply) == right
        assert (row["call_id"], row["question"], row["reply"], row["intent"]) == (*right, intent(vote))
        assert said(turn) == vote.history[-15:]
        if vote.id in listed:
            assert (listed[vote.id].call_id, listed[vote.id].question) == right[:2]

    turns = {turn.call_id: turn for turn in app.turns(calls=[call.id for call in truth.calls])}
    for call in truth.calls:
        turn, votes = turns[call.id], [vote.id for vote in truth.votes if vote.call is call]
        assert (turn.question, turn.production.reply) == (call.question, call.logged_reply)
        assert said(turn) == call.history[-15:]
        assert (turn.rating and turn.rating.id) in (votes or [None])


@pytest.mark.parametrize(("seed", "id_type"), [(0, "uuid"), (1, "bigint"), (2, "text")])
def test_counts_turns_exports_and_histories_are_what_the_conversations_were_made_of(
    chatbot, tmp_path, seed, id_type
):
    truth = conversations(seed, 40, id_type)
    team = chatbot(id_type, **truth.rows)
    direct = team.connect()
    team.transport = "supabase"
    assert len(truth.votes) > 200
    for indexed in (False, True):
        if indexed:
            direct.build_indexes()
        for app in (direct, team.connect()):
            check_against(truth, app, tmp_path / "feedback.jsonl")


def test_a_regenerated_reply_does_not_stand_in_for_the_one_rated_down(chatbot, http_agent):
    team = chatbot(
        messages=talk("user: Days?", "assistant: Ten.", "assistant: Twenty-five."),
        ai_call_logs=numbered(log(1, "Days?", "Ten."), log(1, "Days?", "Twenty-five.")),
        ai_feedback=numbered(vote(2), vote(3, "positive"), seconds=9),
    )
    app = team.connect(http_agent)
    assert [rating.call_id for rating in app.thumbs_down(window=ALWAYS)] == ["1"]
    assert app.rerun("1").previous == "Ten."
    assert [app.turn(call=id).rating.rating for id in "12"] == ["negative", "positive"]
    assert [call.id for call in app.search("3").calls] == ["2"]

    # Some agents write over the log when they regenerate.
    team.sql("delete from ai_call_logs where id = 1; delete from ai_feedback where id = 2")
    assert app.rerun("1").previous == "Ten."
    assert app.turn(call="2").rating.other_reply == "Ten."


def test_a_reply_that_comes_after_the_next_question_stays_with_its_own(chatbot):
    app = chatbot(
        messages=talk("user: Leave?", "user: Payday?", "assistant: Ten days.", "assistant: The 25th."),
        ai_call_logs=numbered(log(1, "Leave?", "Ten days."), log(2, "Payday?", "The 25th.", "payroll")),
        ai_feedback=numbered(vote(3)),
    ).connect()
    assert down(app) == {"leave": 1}


@pytest.mark.parametrize(("named", "rated"), [(2, 3), (3, 2), (3, 1)])
def test_a_log_may_name_another_message_of_the_turn_than_the_vote(chatbot, named, rated):
    app = chatbot(
        messages=talk("user: Leave?", "assistant: One moment.", "assistant: Ten days."),
        ai_call_logs=numbered(log(named, "Leave?", None)),
        ai_feedback=numbered(vote(rated)),
    ).connect()
    assert down(app) == {"leave": 1}


def test_a_routers_intent_goes_with_the_log_that_has_the_reply(chatbot):
    team = chatbot(
        messages=talk("user: Leave?", "assistant: Ten days."),
        ai_call_logs=numbered(log(1, "Leave?", None), log(1, "Leave?", "Ten days.", None)),
        ai_feedback=numbered(vote(2)),
    )
    for _ in ("bare", "indexed"):
        assert [(r.intent, r.call_id) for r in team.connect().thumbs_down(window=ALWAYS)] == [("leave", "2")]
        team.connect().build_indexes()


@pytest.mark.parametrize(
    ("user", "other", "more"),
    [("user", "tool", ""), ("User", "audit", ""), ("asker", "tool_result", ""), ("x", "y", 'user = ["x"]')],
)
def test_only_users_ask_and_other_roles_are_in_no_history(chatbot, http_agent, user, other, more):
    lines = ["system: Be kind", f"{user}: Hi", "assistant: Hello", f"{user}: Leave?", f"{other}: {{}}"]
    app = chatbot(
        mapping=MAPPING + more, messages=talk(*lines, "assistant: Ten."), ai_feedback=numbered(vote(6))
    ).connect(http_agent)
    app.rerun("1")
    [request] = http_agent.requests
    assert request["inboundText"] == "Leave?"
    assert [message["content"] for message in request["overrideHistory"]] == ["Hi", "Hello"]
    assert [other in f.text for f in app.check_database() if f.subject == "Roles"] == [True]


@pytest.mark.parametrize("id_type", ["bigint", "text"])
def test_messages_of_one_time_are_in_the_order_of_ids_that_count_up(chatbot, id_type):
    lines = [f"{'user' if n % 2 else 'assistant'}: {n}" for n in range(1, 13)]
    app = chatbot(id_type, messages=talk(*lines, seconds=0), ai_feedback=numbered(vote(12))).connect()
    turn = app.turn(feedback="1")
    assert (turn.question, [text for _, text in said(turn)]) == ("11", [str(n) for n in range(1, 11)])


def test_ids_count_up_after_any_word(chatbot):
    lines = [f"{'user' if n % 2 else 'assistant'}: {n}" for n in range(1, 13)]
    messages = [row | {"id": f"Chat-{row['id']}"} for row in talk(*lines, seconds=0)]
    turn = (
        chatbot("text", messages=messages, ai_feedback=numbered(vote("Chat-12"))).connect().turn(feedback="1")
    )
    assert (turn.question, [text for _, text in said(turn)]) == ("11", [str(n) for n in range(1, 11)])


def test_overlapping_questions_are_told_apart_by_a_reply_that_the_chat_has_dressed_up(chatbot):
    reply = "You have 27 days\nof leave."
    team = chatbot(
        messages=talk("user: Leave?", "user: Pay?", f"assistant: {reply}", "assistant: On the 25th."),
        ai_call_logs=numbered(log(1, "Leave?", reply), log(2, "Pay?", "On the 25th.", "payroll")),
        ai_feedback=numbered(vote(3), seconds=9),
    )
    for shown in (f"Hello Ann! {reply}", reply.replace("27", "**27**"), reply.replace("\n", "\r\n")):
        team.sql("update messages set text = %s where id = 3", shown)
        assert down(team.connect()) == {"leave": 1}


def test_each_person_has_a_vote_and_doctor_says_when_they_cannot_be_told_apart(chatbot):
    votes = [*(vote(2, by=f"person {n}") for n in range(9)), vote(2, "positive", "the tenth")]
    team = chatbot(messages=talk("user: Leave?", "assistant: Ten."), ai_feedback=numbered(*votes))
    total = team.connect().issues(ALWAYS).total
    assert (total.negative, total.sample) == (9, 10)

    team.sql("alter table ai_feedback drop user_id")
    team.connect().setup()
    assert ["9 rows" in f.text for f in team.connect().check_database() if f.subject == "Raters"] == [True]


@pytest.mark.parametrize("nothing", [None, ""])
def test_an_empty_rating_withdraws_the_vote(chatbot, nothing):
    app = chatbot(
        messages=talk("user: Leave?", "assistant: Ten."),
        ai_call_logs=numbered(log(1, "Leave?", "Ten.")),
        ai_feedback=numbered(vote(2), vote(2, nothing)),
    ).connect()
    report = app.issues(ALWAYS)
    assert (report.total.negative, report.unknown_ratings, app.turn(call="1").rating) == (0, 0, None)
    assert "problem" not in [finding.level for finding in app.check_database()]
