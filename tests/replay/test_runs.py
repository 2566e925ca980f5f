"""What a run sends, and what it keeps."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from evalcore import CaseDraft, Message
from evalcore.errors import AgentDownError, AgentError, InputError, NotFoundError, RequestRefusedError

HISTORY = [
    {"role": "user", "content": "How many leave days do I have?"},
    {"role": "assistant", "content": "Twelve."},
]
ORG, PERSON = "0a000000-0000-4000-8000-000000000001", "0b000000-0000-4000-8000-000000000002"


def asked(agent):
    return [request["inboundText"] for request in agent.requests]


def test_a_case_and_a_rerun_send_the_history_and_the_person_of_their_source(team, app, http_agent):
    first = team.turn(HISTORY[0]["content"], "Twelve.", at="2026-06-01 10:00Z", org_id=ORG)
    who = {"person_id": PERSON, "person_name": "Zoë", "department": "Sales", "org_id": ORG}
    turn = team.turn(
        "And next year?", "No idea.", rating="negative", conversation=first["conversation"], **who
    )
    [case] = app.add_cases(feedback=[turn["feedback"]]).cases

    app.run()
    reruns = [app.rerun(turn["feedback"]) for _ in range(2)]

    names = [request.pop("conversationId") for request in http_agent.requests]
    assert names[0] == f"eval-{case.id}"
    assert all(name.startswith("rerun-") for name in names[1:]) and names[1] != names[2]
    sent = {"orgId": ORG, "personId": PERSON, "personName": "Zoë", "department": "Sales", "dryRun": True}
    assert http_agent.requests == 3 * [sent | {"inboundText": "And next year?", "overrideHistory": HISTORY}]
    assert (reruns[0].previous, reruns[0].current) == ("No idea.", "You asked: And next year?")
    assert len(app.cases()) == 1


def test_a_run_keeps_its_label_and_what_the_agent_said_of_itself(app, write):
    [case] = write(app, ["In the suite"], "release")
    write(app, ["Outside it"])

    report = app.acting("ana@example.com").run("release", label="New prompt")

    run, [result] = report.summary, report.results
    assert (run.state, run.label, run.author, run.agent_version) == (
        "done",
        "New prompt",
        "ana@example.com",
        "fake-1",
    )
    assert (result.case, result.tokens, result.agent_latency_ms, result.agent_version) == (
        case,
        42,
        7,
        "fake-1",
    )
    assert app.runs() == [run]


def test_errors_keep_their_cause_and_can_be_sent_again_alone(team, app, http_agent, write):
    write(app, 10)
    mended, release = http_agent.respond, threading.Event()
    http_agent.respond = lambda request: {
        "3": lambda _: release.wait(30) and "Too late.",
        "7": lambda _: (500, "Out of memory"),
    }.get(request["inboundText"], mended)(request)

    first = app.run(timeout=1)
    release.set()

    assert [r.status for r in first.results] == [*3 * ["ok"], "timeout", *3 * ["ok"], "error", "ok", "ok"]
    late, broken = first.results[3], first.results[7]
    assert "within 1 s" in late.error and "HTTP 500" in broken.error and late.reply is broken.reply is None
    assert Counter(asked(http_agent)) == Counter(map(str, range(10)))

    http_agent.respond = mended
    http_agent.requests.clear()
    again = app.resume(errors=True)
    assert sorted(asked(http_agent)) == ["3", "7"]
    assert (again.run, again.summary.ok, again.summary.errors) == (first.run, 10, 0)
    assert team.sql("select count(*) from evalcore.results") == [(12,)]


def test_a_run_that_stops_after_six_resumes_as_the_same_run(app, http_agent, write):
    write(app, 10)

    def interrupt(run):
        if run.ok == 6:
            raise KeyboardInterrupt

    release = threading.Event()
    http_agent.respond = lambda request: (
        "Before." if int(request["inboundText"]) < 6 else release.wait(30) and None
    )
    with pytest.raises(KeyboardInterrupt):
        app.run(progress=interrupt)
    [stopped] = app.runs()
    assert (stopped.state, stopped.ok) == ("cancelled", 6)

    http_agent.respond, http_agent.handshake = lambda _: "After.", {"dryRun": True, "version": "fake-2"}
    report = app.resume()
    release.set()
    said = [(result.reply, result.agent_version) for result in report.results]
    assert said == 6 * [("Before.", "fake-1")] + 4 * [("After.", "fake-2")]
    assert all(asked(http_agent).count(str(n)) == 1 for n in range(6))
    assert [(run.id, run.state) for run in app.runs()] == [(stopped.id, "done")]
    assert "resumed with fake-2" in report.summary.note
    with pytest.raises(NotFoundError, match="no unfinished run"):
        app.resume()


def test_two_people_run_at_once_and_last_run_follows_the_newest_success(team, app, http_agent, write):
    write(app, 30)
    both = threading.Barrier(2)
    http_agent.respond = lambda request: f"Reply {time.monotonic_ns()}"

    http_agent.handshake = lambda: (both.wait(30), {"dryRun": True})[1]
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda _: team.connect(http_agent).run(), range(2)))

    assert [report.summary.ok for report in reports] == [30, 30]
    results = sorted((r for report in reports for r in report.results), key=lambda r: r.created_at)
    assert {case.id: case.last_run_response for case in app.cases()} == {r.case: r.reply for r in results}
    assert [run.kind for run in app.runs()] == ["suite", "suite"]


def test_no_more_than_the_concurrency_is_in_flight(direct, http_agent, write):
    write(direct, 12)
    three, flying, most = threading.Barrier(3), set(), []

    def respond(request):
        flying.add(request["inboundText"])
        most.append(len(flying))
        three.wait(30)
        flying.remove(request["inboundText"])
        return "Fine."

    http_agent.respond = respond
    assert direct.run(concurrency=3).summary.ok == 12
    assert max(most) == 3


def test_a_429_holds_the_run_back_as_long_as_it_asks(direct, http_agent, write):
    write(direct, 4)
    open_at = []

    def respond(request):
        if not open_at:
            open_at.append(time.monotonic() + 0.5)
            return 429, "Slow down", {"Retry-After": "0.5"}
        return "Waited." if time.monotonic() >= open_at[0] else "Too soon."

    http_agent.respond = respond
    assert [result.reply for result in direct.run(concurrency=1).results] == 4 * ["Waited."]
    assert asked(http_agent) == ["0", "0", "1", "2", "3"]


def test_a_429_that_asks_for_an_hour_stops_the_run(direct, http_agent, write):
    write(direct, 4)
    http_agent.respond = lambda _: (429, "Quota", {"Retry-After": "3600"})
    run = direct.run().summary
    assert (run.state, run.answered) == ("stopped", 0) and "too busy" in run.note


def test_an_agent_that_goes_down_stops_the_run_early(direct, http_agent, write):
    write(direct, 100)
    http_agent.respond = lambda _: (503, "Deploying")
    run = direct.run().summary
    assert run.state == "stopped" and "HTTP 503" in run.note
    assert run.errors == len(http_agent.requests) < 10


def test_quick_failures_among_slow_replies_do_not_stop_the_run(direct, http_agent, write):
    write(direct, 40)
    http_agent.respond = lambda r: (503, "Busy") if int(r["inboundText"]) % 2 else time.sleep(0.1) or "Fine."
    run = direct.run(concurrency=16).summary
    assert (run.state, run.ok, run.errors) == ("done", 20, 20)


def test_an_agent_that_always_hangs_stops_the_run_early(direct, http_agent, write):
    write(direct, 200)
    release = threading.Event()
    http_agent.respond = lambda _: release.wait(30) and None
    report = direct.run(concurrency=16, timeout=0.05)
    release.set()
    assert report.summary.state == "stopped" and report.summary.errors < 50
    assert {result.status for result in report.results} == {"timeout"}


@pytest.mark.parametrize(
    ("handshake", "error"), [({"version": "1"}, AgentError), ((503, "Deploying"), AgentDownError)]
)
def test_an_agent_that_is_down_or_promises_no_dry_run_gets_no_turn(
    direct_team, direct, http_agent, handshake, error
):
    turn = direct_team.turn("File my leave", rating="negative")
    direct.add_cases(calls=[turn["call"]])
    http_agent.handshake = handshake
    draft = CaseDraft(inbound_text="File it")
    for replay in (direct.run, lambda: direct.rerun(turn["feedback"]), lambda: direct.try_variation(draft)):
        with pytest.raises(error):
            replay()
    assert http_agent.requests == direct.runs() == []


def test_odd_replies_are_kept_or_are_errors_and_cost_no_other_reply(app, http_agent, write):
    replies = {
        "nul": "a\0b\ud800 \\u0000",
        "huge": (200, b'{"reply": "' + b"x" * 50_000_000 + b'"}'),
        "no text": {"reply": None},
        "empty": "",
        "long": "é" * 300_000,
    }
    write(app, replies)
    http_agent.respond = lambda request: replies[request["inboundText"]]
    nul, huge, no_text, empty, long = app.run().results
    assert nul.reply == "a\ufffdb\ufffd \\u0000"
    assert (huge.status, no_text.status) == ("error", "error") and "more than 2 MB" in huge.error
    assert (empty.reply, long.reply) == ("", replies["long"])


def test_a_log_that_the_agent_returns_leaves_the_counts(team, app, http_agent, write):
    real = team.turn("Real question", intent="leave")
    write(app, ["Replayed question"])
    http_agent.respond = lambda r: {
        "reply": "x",
        "callLogId": team.turn(r["inboundText"], intent="leave")["call"],
    }

    app.run()

    assert [call.id for call in app.search("question").calls] == [real["call"]]
    assert app.issues().total.calls == 1
    [(logged,)] = team.sql("select id::text from ai_call_logs where user_message like 'Replayed%'")
    assert app.cases()[0].last_run_call_log_id == logged


def test_a_variation_is_replayed_beside_the_original_and_makes_no_case(team, app, http_agent):
    turn = app.turn(call=team.turn("Leave?", "Twelve days.")["call"])
    history = [Message(**message) for message in HISTORY]
    draft = CaseDraft(inbound_text="Leave in 2028?", conversation_history=history, department="Sales")

    report = app.try_variation(draft, original=turn.production, original_question=turn.question)

    [request], [pair] = http_agent.requests, app.compare(None, report.run).pairs
    assert (request["overrideHistory"], request["department"]) == (HISTORY, "Sales")
    assert request["conversationId"].startswith("rerun-")
    assert (pair.previous, pair.current, pair.input_differs) == (
        "Twelve days.",
        "You asked: Leave in 2028?",
        True,
    )
    assert app.cases() == []
    assert app.save_case(draft).conversation_history == history


@pytest.mark.parametrize("option", [{"concurrency": 0}, {"repeat": 21}, {"timeout": float("nan")}])
def test_options_out_of_range_are_refused(direct, option):
    with pytest.raises(InputError, match="cannot be"):
        direct.run(**option)


def test_a_run_needs_cases_that_exist_and_takes_only_those(app, write):
    first, _ = write(app, 2)
    for choice in ({"suite": "typo"}, {"cases": []}, {"cases": [first, "nonsense"]}):
        with pytest.raises(NotFoundError):
            app.run(**choice)
    assert app.runs() == []
    assert [result.case for result in app.run(cases=first).results] == [first]


def test_replies_that_do_not_fit_one_request_are_saved_in_several(direct, write, monkeypatch):
    monkeypatch.setattr("evalcore.jobs.worker._CHARACTERS_A_REQUEST", 1)
    write(direct, 40)
    run = direct.run(concurrency=20).summary
    assert (run.state, run.ok) == ("done", 40)


@pytest.mark.parametrize("params", [None, {"total_tokens": -1, "intent": {"name": "leave"}}])
def test_odd_log_params_do_not_cost_the_reply(direct, http_agent, write, params):
    write(direct, 1)
    http_agent.respond = lambda _: {"reply": "Fine", "logParams": params}
    [result] = direct.run().results
    assert (result.reply, result.tokens, result.intent) == ("Fine", None, None)


def test_documents_in_a_teams_own_shape_read_the_same_in_a_log_and_a_replay(direct_team, direct, http_agent):
    retrieved = ["a.md", {"source": "b.md"}]
    ids = direct_team.turn("Which?", rating="negative", retrieved=retrieved)
    http_agent.respond = lambda _: {"reply": "These", "logParams": {"retrieved": retrieved}}
    replayed = direct.rerun(ids["feedback"]).result.retrieved
    assert replayed == direct.turn(call=ids["call"]).production.retrieved
    assert [document.name for document in replayed] == ["a.md", '{"source": "b.md"}']


def test_time_outs_are_sent_again_with_more_time(direct, http_agent, write):
    write(direct, 1)
    http_agent.respond = lambda _: time.sleep(0.3) or "At last"
    run = direct.run(timeout=0.05).run
    assert direct.resume(run, errors=True, timeout=30).results[0].reply == "At last"


def test_a_reply_that_a_firewall_refuses_becomes_an_error_and_the_others_are_kept(direct, write, monkeypatch):
    write(direct, ["one", "forbidden", "three", "four"])
    passed_on = direct.store.transport.call

    def firewall(function, args):
        if "You asked: forbidden" in args:
            raise RequestRefusedError("A firewall refused it.", "Connect directly.")
        return passed_on(function, args)

    monkeypatch.setattr(direct.store.transport, "call", firewall)
    results = direct.run().results
    assert [result.status for result in results] == ["ok", "error", "ok", "ok"]
    assert "A firewall refused it" in results[1].error
