"""The real pages before sign-in, for a viewer, and while the database is away."""

import ast
from pathlib import Path

import psycopg
import pytest

from evalcore import CaseDraft
from tests.parts.app import running_app
from tests.parts.team import TABLES
from tests.parts.visitor import visiting

PAGES = ("overview", "issues", "calls", "cases", "compare", "review", "connection")
BEHIND_A_PROXY = {
    "EVALCORE_SIGN_IN": "proxy",
    "EVALCORE_ANALYSTS": "analyst@example.com",
    "EVALCORE_VIEWERS": "viewer@example.com",
}


@pytest.fixture
def environment(direct_team, http_agent):
    work = direct_team.connect(http_agent)
    work.add_cases(
        calls=[direct_team.turn("A private question", rating="negative", intent="private")["call"]]
    )
    work.save_case(CaseDraft(inbound_text="Another private question"))
    work.run(label="A private run")
    http_agent.requests.clear()
    return direct_team.environment(http_agent) | BEHIND_A_PROXY


def test_every_page_does_all_of_its_work_inside_the_guard():
    scripts = sorted((Path(__file__).parents[2] / "pages").glob("*.py"))
    assert {script.stem for script in scripts} == set(PAGES)
    for script in scripts:
        *before, last = ast.parse(script.read_text(encoding="utf-8")).body
        assert ast.unparse(last).startswith("with page(")
        assert not any(isinstance(node, ast.Call) for statement in before for node in ast.walk(statement))


def test_no_deep_link_shows_anything_before_sign_in_not_even_the_first(browser, environment, tmp_path):
    with running_app(environment, cwd=tmp_path) as app, visiting(browser, app.url) as stranger:
        sent = []
        stranger.page.on("websocket", lambda socket: socket.on("framereceived", sent.append))
        for name in (*PAGES[2:], "issues", ""):
            stranger.open(name)
            assert "The proxy did not say who you are" in stranger.text
        assert sent and not any(b"private" in frame for frame in sent)


def test_a_viewer_reads_and_exports_and_an_analyst_signs_verdicts(
    browser, environment, direct_team, http_agent, tmp_path
):
    with running_app(environment, cwd=tmp_path) as app:
        with visiting(
            browser, app.url, extra_http_headers={"X-Forwarded-Email": "viewer@example.com"}
        ) as viewer:
            for name, labels in {
                "issues": ["Rerun", "Make a suite"],
                "cases": ["Run all", "Edit"],
                "compare": ["Better"],
            }.items():
                viewer.open(name)
                assert all(viewer.button(label).is_disabled() for label in labels)
            assert b"A private question" in viewer.export()
        assert http_agent.requests == []

        with visiting(
            browser, app.url, extra_http_headers={"X-Forwarded-Email": "analyst@example.com"}
        ) as analyst:
            analyst.open("calls")
            analyst.press("Rerun")
            analyst.await_pair()
            analyst.press("Better")
    work = direct_team.connect()
    [run, _] = work.runs()
    assert (run.author, work.verdicts(run.id)[0].reviewer) == ("analyst@example.com",) * 2


def test_an_open_page_is_set_up_and_outlives_a_database_that_goes_away(
    browser, postgres, new_database, tmp_path
):
    url = new_database()
    name = psycopg.conninfo.conninfo_to_dict(url)["dbname"]
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(TABLES + "insert into ai_call_logs (user_message) values ('Still here?')")
    with (
        running_app({"EVALCORE_DATABASE_URL": url}, cwd=tmp_path) as app,
        visiting(browser, app.url) as admin,
        psycopg.connect(postgres.url("postgres"), autocommit=True) as server,
    ):
        admin.open()
        assert "evalcore is not set up in this database" in admin.text
        admin.follow("Check the connection")
        admin.press("Set up now")
        admin.follow("Call logs")
        admin.press("Rerun")
        assert "No agent is set" in admin.text

        server.execute(f"alter database {name} allow_connections false")
        server.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = %s", [name]
        )
        admin.press("Loaded")
        assert "The database cannot be reached" in admin.text and "Still here?" not in admin.text
        server.execute(f"alter database {name} allow_connections true")
        admin.press("Try again")
        assert "Still here?" in admin.text
        password = psycopg.conninfo.conninfo_to_dict(url)["password"]
        assert password not in admin.page.content() + app.log()


def test_a_setting_that_is_not_usable_is_named(browser, tmp_path):
    secrets = tmp_path / ".streamlit" / "secrets.toml"
    secrets.parent.mkdir()
    secrets.write_text("")
    with running_app({"EVALCORE_DATABASE_URL": "postgresql:///x?host=/nowhere"}, cwd=tmp_path) as app:
        secrets.write_text('SUPABASE_URL = "https://example.invalid"')
        with visiting(browser, app.url) as admin:
            admin.open()
            assert "SUPABASE_KEY is not" in admin.text
