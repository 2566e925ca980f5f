"""Runs whose process is killed or cancelled, whose database drops out, or that two workers want."""

import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from evalcore.errors import InputError
from evalcore.store.api.runs import RunPlan, create_run
from tests.parts.relay import Relay


@pytest.fixture
def start(direct_team, http_agent):
    """Runs a statement on `app` in a process of its own."""
    processes = []

    def start(statement):
        command = [sys.executable, "-c", f"import evalcore; app = evalcore.connect(); {statement}"]
        environment = os.environ | direct_team.environment(http_agent)
        processes.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def gate(http_agent):
    """The agent answers the questions below `gate.after` at once, and the others when the gate is set."""
    gate = threading.Event()
    gate.after = 0

    def respond(request):
        if int(request["inboundText"]) >= gate.after:
            gate.wait(60)
        return f"Reply {request['inboundText']}"

    http_agent.respond = respond
    yield gate
    gate.set()


def sent(agent):
    return Counter(int(request["inboundText"]) for request in agent.requests)


def unclaimed_run(app):
    return create_run(app.store, plan=RunPlan("waiting", concurrency=4, repeat=1, timeout=60)).id


def test_after_kill_9_a_bare_resume_sends_again_only_what_was_in_flight(
    direct, http_agent, write, start, until
):
    write(direct, 300)

    def respond(request):
        if request["inboundText"] == "150":
            process.kill()
        return f"Reply {request['inboundText']}"

    http_agent.respond = respond
    # On a busy machine the database would seem far away, which lets a slot get ahead of its saves.
    process = start("from evalcore.jobs import worker; worker._FAR_SECONDS = 60; app.run(concurrency=8)")
    assert process.wait(60) == -signal.SIGKILL
    [killed] = direct.runs()
    saved = direct.results(killed.id).results

    report = direct.resume()

    assert 142 < len(saved) < 300 and all(result in report.results for result in saved)
    assert [result.reply for result in report.results] == [f"Reply {n}" for n in range(300)]
    twice = {n for n, times in sent(http_agent).items() if times > 1}
    assert 150 in twice and not twice & {int(result.reply.split()[1]) for result in saved}
    assert len(twice) <= 8
    assert [(run.id, run.state) for run in direct.runs()] == [(killed.id, "done")]


def test_a_run_whose_worker_fell_silent_shows_as_interrupted(team, app, write):
    write(app, 2)
    run = unclaimed_run(app)
    team.sql("update evalcore.runs set worker = 'gone'")
    assert app.run_summary(run).state == "running"
    team.sql("update evalcore.runs set heartbeat_at = now() - interval '1 hour'")
    assert app.run_summary(run).state == "interrupted"
    assert app.resume().summary.ok == 2


def test_a_database_that_drops_out_for_ten_seconds_loses_no_reply(direct_team, http_agent, write):
    write(direct_team.connect(), 60)
    notes = set()
    with Relay(direct_team.url) as relay:

        def respond(request):
            if request["inboundText"] == "30":
                relay.drop()
                threading.Timer(10, setattr, (relay, "down", False)).start()
            return f"Reply {request['inboundText']}"

        http_agent.respond = respond
        app = direct_team.connect(http_agent, database_url=relay.url)
        report = app.run(progress=lambda run: notes.add(run.note))

    assert [result.reply for result in report.results] == [f"Reply {n}" for n in range(60)]
    assert sent(http_agent) == Counter(range(60)) and report.summary.state == "done"
    assert any(note and note.startswith("Waiting to save") for note in notes)


def test_with_a_distant_database_every_reply_is_saved_and_counted(direct_team, http_agent, write):
    write(direct_team.connect(), 50)
    counts = []
    with Relay(direct_team.url, delay=0.05) as relay:
        app = direct_team.connect(http_agent, database_url=relay.url)
        report = app.run(concurrency=8, progress=lambda run: counts.append(run.ok))
    assert report.summary.ok == counts[-1] == 50 and sent(http_agent) == Counter(range(50))


def test_two_workers_never_take_the_same_case(team, app, http_agent, write):
    write(app, 40)
    run = unclaimed_run(app)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda worker: worker.work(run), [team.connect(http_agent) for _ in range(3)]))
    assert sent(http_agent) == Counter(range(40))
    assert (app.run_summary(run).state, app.run_summary(run).note) == ("done", None)


def test_a_living_worker_keeps_its_run(direct, http_agent, write, gate, until, monkeypatch):
    monkeypatch.setattr("evalcore.jobs.control._TAKEOVER_SECONDS", 0)
    write(direct, 6)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(direct.run)
        until(lambda: http_agent.requests)
        with pytest.raises(InputError, match="still being worked on"):
            direct.resume()
        gate.set()
    assert running.result().summary.state == "done" and sent(http_agent) == Counter(range(6))


def test_a_run_whose_worker_never_came_is_taken_over(direct_team, direct, write, monkeypatch, until):
    monkeypatch.setattr("evalcore.jobs.control._TAKEOVER_SECONDS", 0)
    write(direct, 2)
    until(lambda: direct_team.sql("select pg_postmaster_start_time() < now() - interval '3 s'")[0][0])
    run = unclaimed_run(direct)
    assert direct.resume().summary.state == direct.run_summary(run).state == "done"


def test_a_worker_that_lost_its_run_keeps_its_replies_and_stops(
    direct_team, direct, http_agent, write, gate, until
):
    write(direct, 20)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(direct.run)
        until(lambda: len(http_agent.requests) == 4)
        # As a resume leaves it, until its own worker claims it.
        direct_team.sql("update evalcore.runs set worker = null")
        gate.set()
    run = running.result().summary
    assert run.state == "running" and run.ok == len(http_agent.requests) < 20


def test_a_cancel_sends_no_more_and_keeps_what_was_in_flight(app, http_agent, write, gate, until):
    write(app, 40)
    gate.after = 5
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(app.run)
        until(lambda: len(http_agent.requests) == 9)
        app.cancel(app.runs()[0].id)
        gate.set()
    run = running.result().summary
    assert run.state == "cancelled" and run.ok == len(http_agent.requests) < 40
    assert app.resume().summary.ok == 40 and sent(http_agent) == Counter(range(40))


def test_a_cancel_does_not_wait_for_an_agent_that_hangs(direct, http_agent, write, gate, until, monkeypatch):
    monkeypatch.setattr("evalcore.jobs.worker._GRACE_SECONDS", 0.1)
    monkeypatch.setattr("evalcore.jobs.worker._BEAT_SECONDS", 0.1)
    write(direct, 2)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(direct.run)
        until(lambda: http_agent.requests)
        direct.cancel(direct.runs()[0].id)
    assert (running.result().summary.state, running.result().results) == ("cancelled", [])


def test_a_run_that_is_cancelled_before_its_worker_claims_it_sends_nothing(app, http_agent, write):
    write(app, 3)
    run = unclaimed_run(app)
    app.cancel(run)
    app.work(run)
    summary = app.run_summary(run)
    assert (summary.state, summary.note, http_agent.requests) == ("cancelled", None, [])


def test_ctrl_c_ends_the_process_and_leaves_the_run_cancelled(direct, http_agent, write, gate, start, until):
    write(direct, 20)
    gate.after = 6
    # A test runner in the background hands down an ignored SIGINT.
    process = start("import signal; signal.signal(signal.SIGINT, signal.default_int_handler); app.run()")
    until(lambda: len(http_agent.requests) == 10)
    process.send_signal(signal.SIGINT)
    process.wait(30)
    assert [(run.state, run.ok) for run in direct.runs()] == [("cancelled", 6)]


def test_a_lock_on_the_teams_table_costs_no_reply_and_last_run_catches_up(direct_team, direct, write):
    write(direct, 3)
    with psycopg.connect(direct_team.url) as other:

        def progress(run):
            if run.ok:
                other.rollback()
            else:
                other.execute("select from ai_test_cases for update")

        report = direct.run(progress=progress, concurrency=1)
    assert (report.summary.ok, report.summary.note) == (3, None)
    assert [case.last_run_response for case in direct.cases()] == [f"You asked: {n}" for n in range(3)]


def test_a_background_run_outlives_its_starter(direct, write, gate, start, until):
    write(direct, 5)
    assert start("app.run(background=True)").wait(60) == 0
    assert direct.runs()[0].state == "running"
    gate.set()
    until(lambda: direct.runs()[0].state == "done")
    assert direct.runs()[0].ok == 5


def ended(app, until, report):
    until(lambda: app.run_summary(report.run).state != "running")
    return app.results(report.run)


def test_a_background_run_uses_a_python_agent_as_it_is_now(direct_team, write, until, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    app = direct_team.connect("edited_agent:answer")
    write(app, 1)
    for reply in ("Old.", "Newer."):
        (tmp_path / "edited_agent.py").write_text(f"def answer(request): return {reply!r}")
        assert ended(app, until, app.run(background=True)).results[0].reply == reply


@pytest.mark.parametrize(
    ("code", "note"), [("import absent_package", "No module named"), ("import os; os._exit(7)", "status 7")]
)
def test_a_background_run_that_cannot_start_says_why(
    direct_team, write, until, tmp_path, monkeypatch, code, note
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken_agent.py").write_text(code)
    app = direct_team.connect("broken_agent:answer")
    write(app, 1)
    run = ended(app, until, app.run(background=True)).summary
    assert run.state == "stopped" and note in run.note
