"""Cases, and running them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from evalcore import Checks
from tests.cli.driver import finish, start


def statuses(answer):
    return [result["status"] for result in answer["results"]]


def test_cases_are_added_once_listed_by_suite_and_deleted(connected, cli):
    turn = connected.turn("Leave?", rating="negative", person_name="Noor")
    other = connected.turn("Payday?")
    [case] = cli("cases", "add", "--log", turn["call"], "--suite", "A", "--json").json()["cases"]
    assert "0 added, 0 updated, 1 already there" in cli("cases", "add", "--feedback", turn["feedback"]).out
    cli("cases", "add", "--log", other["call"])

    [listed] = cli("cases", "list", "--suite", "A", "--json").json()["cases"]
    columns = connected.sql(
        "select column_name from information_schema.columns where table_name = 'ai_test_cases'"
    )
    assert listed.keys() >= {name for (name,) in columns} and listed["person_name"] == "Noor"
    assert "2 cases" in cli("cases", "list").out

    assert cli("cases", "delete", case["id"], "--json").json()["deleted"] == [case["id"]]
    assert connected.sql("select inbound_text from ai_test_cases") == [("Payday?",)]


def test_run_passes_its_options_on(add_cases, cli):
    first, _ = add_cases("One?", "Two?")
    options = ("--repeat", 2, "--concurrency", 3, "--timeout", 9.5, "--label", "abc123")
    answer = cli("run", "--case", first, *options, "--json").json()
    assert [result["case"] for result in answer["results"]] == [first, first]
    [run] = cli("runs", "--json").json()["runs"]
    assert {"id": answer["run"], "concurrency": 3, "timeout": 9.5, "label": "abc123"}.items() <= run.items()
    assert "abc123, fake-1" in cli("runs").out


def test_a_failed_check_exits_with_1(add_cases, cli):
    add_cases("Fine?", checks=Checks(must_contain=["fine"]))
    assert cli("run").status == 0
    [case] = add_cases("Leave?", checks=Checks(must_contain=["25 days"]))
    shown = cli("run")
    assert shown.status == 1 and "does not contain “25 days”" in shown.out
    assert list(cli("run", "--json").json(status=1)["failed_checks"]) == [case]


@pytest.mark.parametrize("again", [["--errors"], ["--errors", "latest"], ["--errors", "--suite", "S"]])
def test_only_the_errors_are_sent_again(add_cases, http_agent, cli, again):
    add_cases("One?", "Two?", suites=["S"])
    http_agent.respond = lambda request: (500, "no") if request["inboundText"] == "Two?" else "Yes."
    first = cli("run", "--suite", "S", "--json").json(status=1)
    http_agent.respond, http_agent.requests = lambda request: "Mended.", []
    second = cli("run", *again, "--json").json()
    assert (statuses(first), statuses(second)) == (["ok", "error"], ["ok", "ok"])
    assert second["run"] == first["run"] and len(http_agent.requests) == 1


@pytest.mark.parametrize("spelling", ["--resume {}", "--resume={}"])
def test_resume_takes_the_run_that_is_named(add_cases, http_agent, cli, spelling):
    add_cases("One?")
    older, _ = (cli("run", "--json").json()["run"] for _ in range(2))
    resumed = cli("run", *spelling.format(older).split(), "--repeat", 3, "--json")
    assert resumed.json()["run"] == older and statuses(resumed.json()) == ["ok"]
    assert "--repeat has no effect" in resumed.err and len(http_agent.requests) == 2


def test_a_run_that_stops_early_with_errors_exits_with_1(add_cases, http_agent, cli):
    add_cases("One?", "Two?")
    http_agent.respond = lambda request: (500, "no")
    outcome = cli("run", "--repeat", 20, "--concurrency", 1)
    assert outcome.status == 1 and "stopped" in outcome.out
    assert f"{40 - len(http_agent.requests)} not answered yet" in outcome.err


def test_a_cancelled_run_does_not_pass_for_done(add_cases, http_agent, settings, cli):
    add_cases("One?", "Two?", "Three?")
    reached, released = threading.Event(), threading.Event()
    http_agent.respond = lambda request: (reached.set(), released.wait(60), "Yes.")[-1]
    with ThreadPoolExecutor() as threads:
        running = threads.submit(finish, start(settings, ["run", "--concurrency", 1, "--json"]))
        assert reached.wait(60)
        assert "stops within" in cli("cancel", "latest").out
        released.set()
    answer = running.result().json(status=2)
    assert answer["summary"]["state"] == "cancelled" and len(answer["results"]) < 3


def test_rerun_shows_both_replies_whole_and_exits_with_1_if_the_agent_fails(connected, http_agent, cli):
    turn = connected.turn("Leave?", "long " * 3000 + "end", rating="negative")
    shown = cli("rerun", turn["feedback"]).out
    assert "long " * 3000 + "end" in shown and "You asked: Leave?" in shown
    http_agent.respond = lambda request: (500, "no")
    failed = cli("rerun", turn["feedback"], "--json")
    assert failed.json(status=1)["current"] is None and "500" in failed.err


def test_latest_passes_over_a_rerun(add_cases, connected, cli):
    add_cases("One?")
    run = cli("run", "--json").json()["run"]
    assert cli("rerun", connected.turn("Leave?", rating="negative")["feedback"]).status == 0
    assert cli("compare", "previous", "latest", "--json").json()["run"] == run
