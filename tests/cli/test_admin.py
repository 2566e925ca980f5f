"""Set-up, the doctor and erasure."""

from pathlib import Path

import psycopg
import pytest

from tests.parts.team import TABLES


@pytest.fixture
def database(new_database, settings):
    """A team's database that evalcore has not seen yet."""
    settings["EVALCORE_DATABASE_URL"] = new_database()
    with psycopg.connect(settings["EVALCORE_DATABASE_URL"], autocommit=True) as connection:
        connection.execute(TABLES)
        yield connection


def count(database, rows):
    return database.execute(f"select count(*) from {rows}".encode()).fetchone()[0]


def test_the_printed_sql_needs_no_connection_and_sets_up(database, settings, cli, program):
    database.execute('alter table ai_feedback rename to "béoordeling"')
    Path("map.toml").write_text('[feedback]\ntable = "béoordeling"\n', encoding="utf-8")
    url = settings.pop("EVALCORE_DATABASE_URL")
    printed = program("setup", "--print", "--map", "map.toml")
    assert printed.status == 0 and not settings["EVALCORE_HOME"].exists()
    database.execute(printed.out.encode())
    settings["EVALCORE_DATABASE_URL"] = url
    assert cli("issues", "--json").json()["intents"] == []


def test_indexes_set_up_first_and_say_their_cost_before_they_start(database, cli):
    outcome = cli("setup", "--indexes", "--json")
    assert outcome.err.index("MB of disk") < outcome.err.index("Building evalcore_")
    built = {name for (name,) in database.execute("select indexname from pg_indexes")}
    assert outcome.json()["indexes"] and built >= set(outcome.json()["indexes"])
    assert "no index to build" in cli("setup", "--indexes").err


def test_remove_says_what_goes_and_takes_only_a_yes(database, cli, program):
    assert cli("setup").status == 0
    for declined in (program("setup", "--remove"), cli("setup", "--remove", stdin="no\n")):
        assert "every run" in declined.err and "Nothing was removed" in declined.refusal()
    assert count(database, "pg_namespace where nspname = 'evalcore'") == 1
    assert cli("setup", "--remove", stdin="Yes\n").status == 0
    assert count(database, "pg_namespace where nspname = 'evalcore'") == 0
    assert count(database, "pg_tables where tablename = 'ai_test_cases'") == 1


@pytest.mark.parametrize(
    ("flags", "statement"),
    [([], "create function"), (["--indexes"], "create index concurrently"), (["--remove"], "drop schema")],
)
def test_with_only_the_supabase_settings_it_prints_the_sql(direct_team, settings, cli, flags, statement):
    settings |= {"SUPABASE_URL": direct_team.api.url, "SUPABASE_KEY": direct_team.api.secret_key}
    outcome = cli("setup", *flags)
    assert outcome.status == 0 and statement in outcome.out and "Source:" not in outcome.out
    assert "cannot change a schema" in outcome.err and "Paste" in outcome.err
    assert cli("setup", *flags, "--json").json()["sql"] == outcome.out


def test_doctor_exits_with_1_on_a_problem(database, http_agent, settings, cli):
    def problems():
        findings = cli("doctor", "--json").json(status=1)["findings"]
        return [finding["remedy"] for finding in findings if finding["level"] == "problem"]

    assert "evalcore setup" in problems()[0]
    cli("setup")
    assert cli("doctor").status == 0
    settings |= {"EVALCORE_AGENT": http_agent.url, "EVALCORE_AGENT_TOKEN": "wrong"}
    assert "EVALCORE_AGENT_TOKEN" in problems()[0]


def test_doctor_reports_a_database_that_cannot_even_start(settings, cli):
    settings["EVALCORE_HOME"].mkdir()
    (settings["EVALCORE_HOME"] / "postgres").write_text("a file in the way")
    [finding] = cli("doctor", "--json").json(status=1)["findings"]
    assert finding["subject"] == "Database" and "EVALCORE_HOME" in finding["remedy"]


def test_forget_shows_what_it_will_remove_and_asks(connected, cli):
    noor, sam = (connected.turn(f"A question of {name}", person_name=name) for name in ("Noor", "Sam"))
    cli("cases", "add", "--log", noor["call"], "--log", sam["call"])
    declined = cli("forget", "--person", "Noor")
    assert "cases: 1" in declined.err and "A question of Noor" in declined.err and declined.refusal()
    assert len(connected.sql("select id from ai_test_cases")) == 2

    assert cli("forget", "--person", "Noor", "--json", stdin="y\n").json()["cases"] == 1
    assert connected.sql("select person_name from ai_test_cases") == [("Sam",)]
    assert "Removed." in cli("forget", "--conversation", sam["conversation"], "--yes").out
    assert "no copy" in cli("forget", "--person", "Sam").out
