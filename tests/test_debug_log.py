"""The debug log tells what happened, and holds no secret and no logged text."""

import json
import logging
import re
import sys
import time
from pathlib import Path

import pytest

from evalcore.errors import InputError
from evalcore.settings import load_settings
from tests.cli.driver import finish, start
from tests.parts.app import running_app
from tests.parts.visitor import visiting

# Every planted text and secret holds this word.
PLANTED = "zebra"
TALKATIVE_AGENT = """
import logging, os, sys, threading

logging.basicConfig(level=logging.DEBUG)

def answer(request):
    print("asked", request.inbound_text)
    logging.getLogger("theirs").error(request.inbound_text)
    os.write(2, request.inbound_text.encode())
    thread = threading.Thread(target=lambda: int(request.inbound_text))
    thread.start()
    thread.join()
    raise KeyError(request.inbound_text, "zebra-key-in-the-source")
"""
# Breaks one use case with a message such as a library might give.
WITH_A_BUG = """
import evalcore.workspace
from evalcore.cli import main

def broken(*_, **__):
    raise ZeroDivisionError("the row (zebra) with password=zebra")

evalcore.workspace.Workspace.case_page = evalcore.workspace.Workspace.cancel = broken
main()
"""


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logger = logging.getLogger("evalcore")
    yield tmp_path / "debug.log"
    logger.handlers.clear()
    logger.setLevel(logging.NOTSET)


def plant(team):
    return team.turn(
        "May my zebra come?", "No zebra.", rating="negative", intent="zebra", person_name="Zoë Zebra"
    )


def read_clean(log, environment):
    text = log.read_text(encoding="utf-8")
    secrets = [value for name, value in environment.items() if re.search("URL|KEY|TOKEN", name)]
    assert [word for word in (PLANTED, *secrets) if word.lower() in text.lower()] == []
    assert log.stat().st_mode & 0o777 == 0o600
    return text


def test_commands_log_each_request_with_its_time_and_outcome(team, http_agent, openai_server, log):
    turn = plant(team)
    http_agent.token, http_agent.url = "zebra-token", f"{http_agent.url}/zebra-path?key=zebra-query"
    model = {"model": "small", "openai_base_url": openai_server.url, "openai_api_key": "sk-zebra"}
    environment = team.environment(http_agent, **model) | {"EVALCORE_DEBUG_LOG": str(log)}

    def status(*args):
        return finish(start(environment, args)).status

    assert status("rerun", turn["feedback"]) == 0
    http_agent.respond = lambda request: (500, json.dumps(request))
    openai_server.respond = lambda request: (400, json.dumps(request))
    assert status("rerun", turn["feedback"]) == 1
    assert status("diagnose", "--intent", "zebra", "--yes") == 1
    assert status("cancel", "zebra") == 2

    text = read_clean(log, environment)
    for line in (
        r"database evalcore_save_results.*: \d+ ms, ok",
        r"database evalcore_\w+.*: \d+ ms, NotFoundError",
        r"agent handshake: \d+ ms, ok",
        r"agent answer: \d+ ms, ok",
        r"agent answer: \d+ ms, AgentError",
        r"model completion: \d+ ms, ModelError from BadRequestError",
    ):
        assert re.search(line, text), line


def test_an_unexpected_error_in_a_command_points_to_its_traceback(direct_team, log):
    environment, program = direct_team.environment(), (sys.executable, "-c", WITH_A_BUG)
    without = finish(start(environment, ["cancel", "zebra"], program=program))
    assert "did not expect" in without.err and "set EVALCORE_DEBUG_LOG" in without.err and not log.exists()

    environment["EVALCORE_DEBUG_LOG"] = log.name
    assert "The debug log" in finish(start(environment, ["cancel", "zebra"], program=program)).err
    assert re.search(
        r"ZeroDivisionError in a command\n(    File .*\n)+", text := read_clean(log, environment)
    )
    assert "in broken" in text


def test_a_page_and_its_worker_log_their_errors_but_not_what_the_agent_prints(browser, team, log):
    plant(team)
    Path("talkative.py").write_text(TALKATIVE_AGENT)
    environment = team.environment("talkative:answer") | {"EVALCORE_DEBUG_LOG": str(log)}
    command = (sys.executable, "-c", WITH_A_BUG, "ui")
    with (
        running_app(environment, cwd=Path.cwd(), command=command) as app,
        visiting(browser, app.url) as visitor,
    ):
        visitor.open("calls")
        visitor.press("Rerun")
        wait_for(lambda: "ended with status 0" in log.read_text())
        with pytest.raises(AssertionError, match="shows an exception"):
            visitor.open("cases")

    text = read_clean(log, environment)
    assert re.search(r"worker output: 18 characters from .*talkative.py, line 7", text)
    assert re.search(r"KeyError in the agent's function\n(    File .*\n)*.*talkative.py\", line 13", text)
    assert "ValueError in a thread" in text and "ZeroDivisionError in a page" in text
    assert re.search(r"replay job \w+: done", text)


@pytest.mark.parametrize(
    ("code", "logged"),
    [
        ("import os; os.abort()", r"Fatal Python error(?s:.*)crashing.py"),
        ("class Odd(BaseException): ...\nraise Odd('zebra')", r"Odd in a worker(?s:.*)crashing.py"),
    ],
    ids=["native", "python"],
)
def test_a_worker_that_crashes_leaves_its_frames_and_a_note(direct_team, log, code, logged):
    Path("crashing.py").write_text(
        f"import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n{code}"
    )
    app = direct_team.connect("crashing:answer", debug_log=log)
    run = app.rerun_turns([app.turn(call=plant(direct_team)["call"])], background=True).run
    wait_for(lambda: app.run_summary(run).state == "stopped")
    assert "The debug log" in app.run_summary(run).note
    assert re.search(logged, read_clean(log, app.settings.as_environment()))


def test_a_refused_connection_logs_no_part_of_its_address(direct_team, log):
    app = direct_team.connect(database_url=f"{direct_team.url}_zebra", debug_log=log)
    assert not app.doctor().healthy
    assert "StoreUnavailableError from OperationalError" in read_clean(log, {})


def test_python_gets_the_records_through_standard_logging(direct_team, caplog):
    with caplog.at_level(logging.DEBUG, "evalcore"):
        direct_team.connect().runs()
    assert re.fullmatch(r"database evalcore_runs: \d+ ms, ok", caplog.messages[-1])


def test_the_file_is_private_also_if_it_was_there_or_is_deleted(direct_team, log):
    log.touch(0o644)
    app = direct_team.connect(debug_log=log)
    read_clean(log, {})
    log.unlink()
    app.runs()
    assert "evalcore_runs" in read_clean(log, {})


def test_a_file_that_cannot_be_written_is_refused(log):
    with pytest.raises(InputError, match="debug log cannot be written"):
        load_settings(debug_log=log / "absent" / "debug.log")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
