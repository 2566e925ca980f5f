"""Rows as other people's code writes them: odd times, JSON in any column, and ids from another database."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from evalcore import Selection
from evalcore.errors import InputError, SetupNeededError
from tests.parts.team import TABLES, new_id

NUMBERED = TABLES.replace(
    "ai_call_logs (\n    id uuid primary key default gen_random_uuid()", "ai_call_logs (id bigint"
)


@pytest.mark.parametrize("time", [None, "infinity", "-infinity", "58000-01-01", "0001-01-01", "2150-01-01"])
def test_a_row_with_an_odd_time_is_reported_and_breaks_nothing(new_team, tmp_path, http_agent, time):
    team = new_team(TABLES.replace("timestamptz not null", "timestamptz"))
    good, odd = (team.turn(f"Leave {n}?", rating="negative") for n in range(2))
    for table, ids in (
        ("ai_call_logs", ["call"]),
        ("ai_feedback", ["feedback"]),
        ("messages", ["question", "reply"]),
    ):
        team.sql(
            f"update {table} set created_at = %s where id = any(%s::uuid[])", time, [odd[id] for id in ids]
        )
    app = team.connect(http_agent)

    assert ["1 call and 1 rating" in f.text for f in app.check_database() if f.subject == "Times"] == [True]
    report = app.issues()
    assert (report.total.calls, report.undated.calls, report.undated.ratings) == (1, 1, 1)
    assert good["call"] in [call.id for call in app.search("leave").calls]
    assert app.status(choices=True).newest_call <= datetime.now(UTC)
    for subject in ("calls", "feedback"):
        written = app.export(subject, tmp_path / "all.xlsx")
        assert written.rows + len(written.notices) == 2
    assert app.turn(call=odd["call"]).question == "Leave 1?"
    assert app.turn(feedback=odd["feedback"]).production.reply == "A reply."
    [case] = app.add_cases(calls=[odd["call"]]).cases
    assert [pair.previous for pair in app.compare("production", app.run(cases=[case.id]).run).pairs] == [
        "A reply."
    ]


def test_an_id_from_another_database_hides_no_production_call(new_team, http_agent):
    team = new_team(NUMBERED)
    for n in range(1, 11):
        team.turn("The same question?", id=n, org_id=new_id())
    numbers = count(1)
    http_agent.respond = lambda request: {"reply": "From staging.", "callLogId": next(numbers)}
    app = team.connect(http_agent)
    app.add_cases(calls=[str(n) for n in range(1, 11)])
    assert app.run(repeat=2).summary.ok == 20
    team.turn("A later call with a number that staging had too", id=11)
    assert app.issues().total.calls == len(app.search().calls) == 11


@pytest.mark.parametrize("unlike", ["nothing", "question", "reply", "time"])
def test_a_replays_own_log_is_hidden_even_if_the_agent_logs_it_a_little_otherwise(
    direct_team, http_agent, unlike
):
    def respond(request):
        question = "[masked]" if unlike == "question" else request["inboundText"]
        at = datetime.now(UTC) - timedelta(hours=9 if unlike == "time" else 0)
        logged = direct_team.turn(question, None if unlike == "reply" else "Now.", at=at)
        return {"reply": "Now.", "callLogId": logged["call"]}

    http_agent.respond = respond
    app, original = direct_team.connect(http_agent), direct_team.turn("Once?", rating="negative")
    app.rerun(original["feedback"])
    assert [call.id for call in app.search().calls] == [original["call"]]


def test_json_columns_are_shown_and_searched_as_the_text_that_they_hold(new_team):
    tables = TABLES
    for column in ("user_message", "response_text", " text", "comment", "auto_analysis", "intent"):
        tables = tables.replace(f"{column} text", f"{column} json")
    team = new_team(tables.replace("retrieved jsonb", "retrieved json"))
    # As Python and JavaScript write them: with escapes, also of NUL and of half an emoji.
    question, reply = "België 😀 \\u0000?", "Cut \ud83d here\0"
    said = {"comment": "Zoë", "auto_analysis": {"cause": "Één"}, "intent": "café", "retrieved": [reply]}
    rows = team.turn(
        json.dumps(question),
        json.dumps(reply),
        rating="negative",
        **{k: json.dumps(v) for k, v in said.items()},
    )
    app = team.connect()
    for _ in ("bare", "indexed"):
        assert [call.question for call in app.search("belgie").calls] == [question]
        assert app.search("u00eb").calls == []
        app.build_indexes()
    turn = app.turn(feedback=rows["feedback"])
    assert (turn.production.reply, turn.production.intent) == ("Cut \ufffd here\ufffd", "café")
    assert (turn.rating.comment, turn.rating.diagnosis) == ("Zoë", "Één")
    assert [document.name for document in turn.production.retrieved] == [turn.production.reply]


@pytest.mark.parametrize("column", ["text", "jsonb"])
def test_documents_are_counted_where_they_were_logged_as_json_text(new_team, column):
    team = new_team(TABLES.replace("retrieved jsonb", f"retrieved {column}"))
    for logged in (json.dumps([{"title": "België"}]), json.dumps(["België", "Other"]), " [ ] ", "not a list"):
        retrieved = logged if column == "text" else json.dumps(logged)
        team.turn("Leave?", rating="negative", intent="leave", retrieved=retrieved)
    found = team.connect().retrieval("leave")
    assert (found.turns, found.retrieved_nothing) == (3, 1)
    assert [(use.name, use.negative) for use in found.documents] == [("België", 2), ("Other", 1), (None, 1)]


def test_the_feedback_export_says_who_asked_and_where(team, tmp_path):
    asker = {"person_id": new_id(), "person_name": "Asker", "department": "Sales"}
    rows = team.turn("Leave?", rating="negative", **asker)
    team.connect().export("feedback", tmp_path / "feedback.jsonl")
    row = json.loads((tmp_path / "feedback.jsonl").read_text())
    assert row.items() >= (asker | {"conversation_id": rows["conversation"]}).items()


@pytest.mark.parametrize(
    ("subject", "chosen"),
    [
        ("feedback", Selection(text="zzzz")),
        ("calls", Selection(only_negative=True)),
        ("issues", Selection(ids=[])),
        ("cases", Selection(intent="leave")),
        ("results", Selection(suite="Leave")),
    ],
)
def test_an_export_refuses_a_filter_that_it_would_ignore(direct_team, tmp_path, subject, chosen):
    with pytest.raises(InputError, match=f"does not filter {subject}"):
        direct_team.connect().export(subject, tmp_path / "out.csv", chosen)
    assert not (tmp_path / "out.csv").exists()


def test_a_store_that_lacks_only_a_migration_asks_for_set_up(new_team):
    team = new_team()
    team.sql("update evalcore.installation set migrations = trim_array(migrations, 1)")
    assert [(f.subject, f.level) for f in team.connect().check_database()] == [("Set-up", "problem")]
    with pytest.raises(SetupNeededError):
        team.connect().cases()
