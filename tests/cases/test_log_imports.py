"""Supabase's exports, loaded into the local server."""

from contextlib import closing
from datetime import date

import psycopg
import pytest

import evalcore
from evalcore import Selection, Window
from evalcore.admin.imports import import_logs
from evalcore.admin.sources import choose_source, current_source, local_server
from evalcore.errors import InputError
from evalcore.settings import load_settings
from tests.cli.driver import in_process

CALLS = "id,message_id,user_message,response_text,intent,created_at\n"
FILES = {
    "calls": CALLS + "c1,3,Zqx next year?,No idea.,leave,2026-06-01 10:01:00+00\n",
    "messages": "id,conversation_id,from_self,text,created_at\n"
    "1,7,false,Days?,2026-06-01 10:00:00+00\n2,7,true,Twelve.,2026-06-01 10:00:01+00\n"
    "3,7,false,Zqx next year?,2026-06-01 10:01:00+00\n4,7,true,No idea.,2026-06-01 10:01:01+00\n",
    "feedback": "id,message_id,rating,comment,created_at\nf1,4,negative,Useless,2026-06-01 10:02:00+00\n",
}
JUNE = Window(date(2026, 6, 1), date(2026, 6, 30))


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    settings = load_settings(home=tmp_path_factory.mktemp("home"), timezone="Europe/Amsterdam")
    with closing(local_server(settings.home)):
        yield settings


@pytest.fixture
def load(settings, tmp_path):
    def load(kind, text):
        (tmp_path / f"{kind}.csv").write_text(text)
        return import_logs(settings, kind, tmp_path / f"{kind}.csv")

    return load


def test_three_files_open_as_a_source_of_their_own_beside_the_demo(settings, load):
    choose_source(settings, "demo")
    assert [load(kind, text).added for kind, text in FILES.items()] == [1, 4, 1]
    assert [(again.added, again.replaced) for again in map(load, FILES, FILES.values())] == [
        (0, 1),
        (0, 4),
        (0, 1),
    ]

    with evalcore.connect(settings) as app:
        [issue], [case] = app.issues(JUNE).intents, app.add_cases(feedback=["f1"]).cases
        assert (app.source, issue.intent, issue.negative, issue.calls) == ("imported", "leave", 1, 1)
        assert [message.content for message in case.conversation_history] == ["Days?", "Twelve."]

    choose_source(settings, "demo")
    with evalcore.connect(settings) as app:
        assert app.source == "demo" and app.search().calls and not app.search("zqx").calls
    choose_source(settings, "imported")
    with evalcore.connect(settings) as app:
        assert app.cases() == [case]


@pytest.mark.parametrize(
    ("last", "problem"),
    [
        ("a,,x,y,,2026-01-01\na,,x,y,,2026-01-01", "row 4, column 'id': row 2 has"),
        ("c,,x,y,,soon", "row 4, column 'created_at'"),
    ],
)
def test_a_file_with_a_bad_row_loads_nothing_and_leaves_the_demo_open(settings, load, last, problem):
    choose_source(settings, "demo")
    with pytest.raises(InputError, match=problem):
        load("calls", f"{CALLS}a,,Refused,y,,2026-01-01\nb,,Refused,y,,2026-01-01\n{last}")
    assert current_source(settings) == "demo"
    with evalcore.connect(settings, source="imported") as app:
        assert app.search("refused").calls == []


def test_a_large_import_is_indexed_and_exports_exactly_what_a_filter_finds(
    settings, load, tmp_path, monkeypatch
):
    monkeypatch.setattr("evalcore.admin.imports._BULK", 1000)
    rows = (
        f"n{n},,{'Loon' if n < 2600 else 'Other'} {n},=1+1,{'ab'[n % 2]},2025-01-01\n" for n in range(5000)
    )
    assert load("calls", CALLS + "".join(rows)).added == 5000
    with evalcore.connect(settings) as app:
        assert app.status().missing_indexes == []
        assert app.export("calls", tmp_path / "two.csv", Selection(ids=["n1", "n2"])).rows == 2
        assert app.export("calls", tmp_path / "out.csv", Selection(text="loon", intent="a")).rows == 1300
        before = app.search("loon", limit=3000)
        assert import_logs(settings, "calls", tmp_path / "out.csv").replaced == 1300
        assert app.search("loon", limit=3000) == before


def test_logs_are_never_imported_into_a_connected_database(team, tmp_path):
    (tmp_path / "calls.csv").write_text(FILES["calls"])
    with pytest.raises(InputError, match="never imported"):
        import_logs(team.connect().settings, "calls", tmp_path / "calls.csv")
    assert team.sql("select count(*) from ai_call_logs") == [(0,)]


def test_logs_are_not_imported_while_an_organisation_is_set(settings, tmp_path):
    (tmp_path / "calls.csv").write_text(FILES["calls"])
    with pytest.raises(InputError, match="An organisation is set"):
        import_logs(settings.model_copy(update={"org_id": "a"}), "calls", tmp_path / "calls.csv")


def test_a_column_that_a_second_import_lacks_stays_and_one_that_is_not_read_is_named(settings, load):
    load("calls", CALLS + "again,m1,Qzx?,Old,leave,2026-06-01\n")
    imported = load("calls", "id,created_at,question,reply,cost\nagain,2026-06-01,Qzx?,New,3\n")
    with evalcore.connect(settings) as app:
        assert [(call.reply, call.intent) for call in app.search("qzx").calls] == [("New", "leave")]
    assert imported.notices == ["calls.csv has columns that are not read: 'cost'."]


def test_a_feedback_table_of_an_earlier_release_takes_raters_and_withdrawn_votes(settings, load):
    load("feedback", FILES["feedback"])
    with psycopg.connect(local_server(settings.home).url("imported"), autocommit=True) as connection:
        connection.execute("alter table ai_feedback drop if exists person_id, alter rating set not null")
        connection.execute("update evalcore.installation set revision = 'earlier'")
        load("feedback", "id,message_id,rating,user_id,created_at\nf2,4,,ann,2026-06-01\n")
        rows = connection.execute("select id, rating, person_id from ai_feedback order by id").fetchall()
    assert rows == [("f1", "negative", None), ("f2", None, "ann")]


def test_the_search_index_of_an_earlier_release_is_replaced_on_opening(settings, load):
    load("calls", FILES["calls"])
    ours = "select indexname from pg_indexes where indexname like 'evalcore_calls_question%'"
    with psycopg.connect(local_server(settings.home).url("imported"), autocommit=True) as connection:
        [(index,)] = connection.execute(ours)
        connection.execute(f"drop index {index}")
        connection.execute(
            "create index evalcore_calls_question_000000 on ai_call_logs (lower(user_message))"
        )
        connection.execute("update evalcore.installation set revision = 'earlier'")
        evalcore.connect(settings).close()
        assert connection.execute(ours).fetchall() == [(index,)]


def test_the_command_removes_the_logs_and_leaves_the_cases(settings, load):
    load("calls", FILES["calls"])
    with evalcore.connect(settings) as app:
        [case] = app.add_cases(calls=["c1"]).cases
        assert "Nothing was removed" in in_process(settings.as_environment(), ["remove-logs"]).refusal()
        assert app.search().calls
        for _ in range(2):
            assert in_process(settings.as_environment(), ["remove-logs", "--yes"]).status == 0
        assert (app.search().calls, app.thumbs_down(window=JUNE), app.case(case.id)) == ([], [], case)
