"""The installed program, as a shell or a CI job meets it."""

import csv
import os
import pty
import signal
import sys
import threading
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from tests.cli.driver import PROGRAM, finish, start
from tests.parts.app import running_app

NOISY_AGENT = """
import atexit, os, subprocess, sys

print("on import")
atexit.register(print, "on exit")

def answer(request):
    print("from print")
    print("from the original stream", file=sys.__stdout__, flush=True)
    os.write(1, b"from the descriptor")
    subprocess.run([sys.executable, "-c", "print('from a child')"])
    return "Quiet reply."
"""


def test_from_a_thumbs_down_to_an_approved_fix(connected, http_agent, program):
    turn = connected.turn(
        "Hoeveel verlof heb ik?",
        "You have 20 days.",
        rating="negative",
        intent="leave",
        auto_analysis="Old policy.",
    )
    connected.turn("When is payday?", rating="positive", intent="payroll")
    http_agent.respond = lambda request: "You have 25 days."

    issues = program("issues", "--days", 7, "--csv", "issues.csv", "--json").json()
    worst = {
        "intent": "leave",
        "negative": 1,
        "positive": 0,
        "calls": 1,
        "rate": 1,
        "latest_diagnosis": "Old policy.",
        "rising": False,
    }
    assert issues["source"] == "connected" and issues["from"] < issues["to"]
    assert worst.items() <= issues["intents"][0].items()
    rows = csv.DictReader(Path("issues.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["intent"], row["negative"]) for row in rows] == [("leave", "1"), ("payroll", "0")]

    rerun = program("rerun", turn["feedback"], "--json").json()
    assert (rerun["previous"], rerun["current"]) == ("You have 20 days.", "You have 25 days.")

    [case] = program("cases", "add", "--intent", "leave", "--suite", "Leave", "--json").json()["cases"]
    assert case["source_log_id"] == turn["call"]

    ran = program("run", "--suite", "Leave", "--json")
    run, [result] = ran.json()["run"], ran.json()["results"]
    assert {
        "case": case["id"],
        "status": "ok",
        "reply": "You have 25 days.",
        "tokens": 42,
    }.items() <= result.items()
    assert isinstance(result["latency_ms"], int) and f"Run {run}" in ran.err

    gate = program("compare", "production", run, "--check")
    assert gate.status == 1 and "20 days → 25 days" in gate.out
    assert program("cases", "approve", case["id"], "latest").status == 0
    assert program("compare", "production", "latest", "--check").status == 0
    assert "There is no run nope" in program("compare", "nope", run).refusal()


def test_with_no_settings_it_opens_the_demo_and_says_so(program, settings):
    outcome = program("issues", program=(sys.executable, "-m", "evalcore"))
    assert outcome.status == 0 and "leave" in outcome.out
    assert outcome.out.startswith("Source: demo (made-up")
    assert not list(settings["EVALCORE_HOME"].rglob("postmaster.pid"))


def test_without_a_command_it_serves_the_app(connected, settings):
    with running_app(settings, cwd=Path.cwd(), command=[PROGRAM], args=["--no-browser"]) as app:
        assert "Source: connected" in app.log()
    assert app.process.returncode == 0


def test_closed_streams_are_no_failure(connected, program):
    closing = ("sh", "-c", '"$0" "$@" <&- >&- 2>&-', PROGRAM)
    assert program("search", "leave", program=closing).status == 0


def test_version_and_help_go_to_standard_output(program):
    assert program("--version").out == f"evalcore {version('evalcore')}\n"
    assert "--resume" in program("run", "--help").out


def test_an_agent_that_prints_cannot_spoil_the_json(add_cases, settings, program):
    add_cases("Anything?")
    Path("noisy.py").write_text(NOISY_AGENT)
    settings["EVALCORE_AGENT"] = "noisy:answer"
    outcome = program("run", "--json")
    assert outcome.json()["results"][0]["reply"] == "Quiet reply."
    for noise in ("on import", "on exit", "from print", "original stream", "descriptor", "a child"):
        assert noise in outcome.err


def test_a_reader_that_leaves_changes_neither_the_run_nor_its_status(
    add_cases, connected, http_agent, program
):
    add_cases("One?", "Two?")
    http_agent.respond = lambda request: (500, "no") if request["inboundText"] == "Two?" else "Yes."
    reading, writing = os.pipe()
    os.close(reading)
    outcome = program("run", stdout=writing)
    os.close(writing)
    [run] = connected.connect().runs()
    assert (outcome.status, run.ok, run.errors) == (1, 1, 1)
    assert "Traceback" not in outcome.err and "BrokenPipe" not in outcome.err


def test_ctrl_c_keeps_the_results_and_resume_reports_the_whole_run(add_cases, http_agent, settings, program):
    add_cases("One?", "Two?", "Three?")
    reached, released = threading.Event(), threading.Event()

    def respond(request):
        if request["inboundText"] == "Two?":
            reached.set()
            released.wait(60)
        return "Yes."

    http_agent.respond = respond
    process = start(settings, ["run", "--concurrency", 1, "--json"])
    assert reached.wait(60)
    process.send_signal(signal.SIGINT)
    stopped = finish(process)
    released.set()
    assert (stopped.status, stopped.out) == (130, "") and "Traceback" not in stopped.err

    resumed = program("run", "--resume", "--json").json()
    assert f"--resume {resumed['run']}" in stopped.err
    assert [result["status"] for result in resumed["results"]] == ["ok"] * 3
    assert [request["inboundText"] for request in http_agent.requests] == ["One?", "Two?", "Two?", "Three?"]


def test_in_a_terminal_a_run_shows_a_bar_and_logged_escapes_do_nothing(add_cases, http_agent, settings):
    add_cases("One?", "Two?")
    http_agent.respond = lambda request: "\x1b]0;new title\x07 [blink]hi[/blink]"
    screen, terminal = pty.openpty()
    process = start(settings | {"TERM": "xterm"}, ["run"], stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # How Linux says that the program has closed its terminal.
        while chunk := os.read(screen, 65536):
            shown += chunk
    os.close(screen)
    assert finish(process).status == 0, shown
    assert b"2/2" in shown and rb"\x1b]0;new title\x07 [blink]hi[/blink]" in shown
    assert b"\x1b]0;" not in shown


def test_an_ascii_console_gets_every_answer(connected, settings, program):
    connected.turn("Reiskosten België 日本?", "“Ja” → €12")
    settings["PYTHONIOENCODING"] = "ascii"
    table = program("search", "belgie")
    assert table.status == 0 and r"Belgi\xeb \u65e5\u672c?" in table.out and '"Ja" ->' in table.out
    assert program("search", "belgie", "--json").json()["calls"][0]["question"] == "Reiskosten België 日本?"


def test_search_loads_nothing_heavy(connected, settings, program):
    settings["PYTHONPROFILEIMPORTTIME"] = "1"
    outcome = program("search", "leave", "--json")
    loaded = {line.rpartition("|")[2].strip() for line in outcome.err.splitlines()}
    assert outcome.json()["calls"] == [] and "psycopg" in loaded
    assert not loaded & {"streamlit", "pandas", "numpy", "scipy", "openai", "aiohttp", "rich", "supabase"}
