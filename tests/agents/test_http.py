import json
import random
import threading
import time
from email.utils import formatdate
from urllib.parse import quote

import pytest

from evalcore.agents import http
from evalcore.errors import AgentBusyError, AgentDownError, AgentError, InputError
from evalcore.models.turns import Message
from tests.agents.turns import converse, request
from tests.parts.fake_services import FakeAgent


def call(server, *requests, **settings):
    return converse(*requests, **{"agent": server.url, "agent_token": server.token} | settings)


def failure(server, **settings):
    with pytest.raises(AgentError) as caught:
        call(server, request(), **settings)
    return caught.value


def test_a_turn_travels_in_camel_case_and_its_facts_come_back(http_agent):
    facts = {"total_tokens": 9, "latency_ms": 12.6, "retrieved": [{"id": 3, "title": "Verlof"}]}
    http_agent.respond = lambda _: {"reply": "Één dag.", "logParams": facts, "callLogId": 81}
    turn = request("En dan?", person_name="Zoë", override_history=[Message(role="user", content="Verlof?")])
    version, answer = call(http_agent, turn)
    assert http_agent.requests == [
        {
            "orgId": None,
            "conversationId": "eval-1",
            "personId": None,
            "personName": "Zoë",
            "department": None,
            "inboundText": "En dan?",
            "overrideHistory": [{"role": "user", "content": "Verlof?"}],
            "dryRun": True,
        }
    ]
    assert (version, answer.reply, answer.call_log_id) == ("fake-1", "Één dag.", "81")
    assert (answer.log_params.latency_ms, answer.log_params.retrieved[0].id) == (13, "3")


@pytest.mark.parametrize(
    "handshake",
    [{}, {"dryRun": False}, {"dryRun": "true"}, {"dryRun": 1}, [], "OK", (405, {"dryRun": True})],
)
def test_an_agent_that_promises_no_dry_run_gets_no_turn(http_agent, handshake):
    http_agent.handshake = handshake
    assert "EVALCORE_AGENT_HAS_NO_SIDE_EFFECTS" in failure(http_agent).remedy
    assert http_agent.requests == []


@pytest.mark.parametrize("handshake", [{}, (404, ""), (405, ""), (501, "")])
def test_an_agent_without_side_effects_needs_no_handshake(http_agent, handshake):
    http_agent.handshake = handshake
    version, answer = call(http_agent, request(), agent_has_no_side_effects=True)
    assert (version, answer.reply) == (None, "You asked: Hi")


def test_a_wrong_token_is_found_at_the_handshake(http_agent):
    error = failure(http_agent, agent_token="another", agent_has_no_side_effects=True)
    assert isinstance(error, AgentDownError)
    assert "EVALCORE_AGENT_TOKEN" in error.remedy
    assert http_agent.requests == []


def test_a_silent_handshake_is_given_up(http_agent, monkeypatch):
    monkeypatch.setattr(http, "HANDSHAKE_SECONDS", 0.05)
    released = threading.Event()
    http_agent.handshake = lambda: released.wait(30) and None
    assert "did not answer the handshake" in failure(http_agent).cause
    released.set()


def test_a_stopped_agent_is_down():
    with FakeAgent() as server:
        pass
    assert isinstance(failure(server), AgentDownError)


@pytest.mark.parametrize(
    ("answer", "kind", "cause"),
    [
        *[((status, ""), AgentDownError, f"HTTP {status}") for status in (401, 403, 404, 502, 503)],
        ((500, "Out of memory"), AgentError, "Out of memory"),
        ((307, "", {"Location": "/elsewhere"}), AgentError, "HTTP 307"),
        ((200, "<html>"), AgentError, "not answer with JSON"),
        ((200, "[" * 100_000), AgentError, "not answer with JSON"),
        ((200, []), AgentError, "not an object"),
        ({"text": "Hi"}, AgentError, "reply: Field required"),
        ({"reply": 5}, AgentError, "reply: Input should be a valid string"),
        # Claims more than it sends, so only a client that stops reading ever finishes.
        ((200, b" " * 2_100_000, {"Content-Length": 10**10}), AgentError, "more than 2 MB"),
        (None, AgentError, "broke off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_turn_names_its_cause_and_is_sent_once(http_agent, answer, kind, cause):
    http_agent.respond = lambda _: answer
    error = failure(http_agent)
    assert type(error) is kind
    assert cause in error.cause
    assert len(str(error)) < 600
    assert len(http_agent.requests) == 1


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("0.5", 0.5), ("Mon, 01 Jan 2001 00:00:00 GMT", 0), ("soon", None), ("-1", None)],
)
def test_a_busy_agent_says_how_long_to_wait(http_agent, header, seconds):
    http_agent.respond = lambda _: (429, "", {"Retry-After": header})
    error = failure(http_agent)
    assert isinstance(error, AgentBusyError)
    assert error.retry_after == seconds


def test_a_date_to_retry_after_becomes_seconds(http_agent):
    http_agent.respond = lambda _: (429, "", {"Retry-After": formatdate(time.time() + 36_000, usegmt=True)})
    assert failure(http_agent).retry_after == pytest.approx(36_000, rel=0.02)


def test_an_echoed_token_is_blotted_out_wherever_it_falls(http_agent):
    chance = random.Random(1)
    for _ in range(30):
        http_agent.token = "QZ" + "".join(chance.choices('QZ/+="\\', k=24))
        echo = chance.choice(
            [http_agent.token, quote(http_agent.token, safe=""), json.dumps(http_agent.token)]
        )
        body = "x" * chance.randrange(270, 300) + echo
        http_agent.respond = lambda _, body=body: (500, body)
        assert "QZ" not in str(failure(http_agent))


def test_secrets_in_the_url_stay_out_of_messages(http_agent):
    http_agent.token = None
    url = http_agent.url.replace("//", "//bot:hunter2@") + "?code=open%20sesame"
    http_agent.respond = lambda _: (500, f"{url} open sesame {http_agent.headers[-1]['Authorization']}")
    message = str(failure(http_agent, agent=url))
    assert "Basic ***" in message
    assert "hunter2" not in message
    assert "sesame" not in message


def test_unusable_credentials_are_refused_before_anything_is_sent(http_agent):
    with pytest.raises(InputError, match="cannot carry"):
        call(http_agent, agent_token="two\nlines")
    with pytest.raises(InputError, match="Keep one"):
        call(http_agent, agent=http_agent.url.replace("//", "//bot:pw@"))
    assert http_agent.headers == []


def test_the_client_puts_no_cap_on_concurrent_turns(http_agent):
    everyone = threading.Barrier(120, timeout=30)
    http_agent.respond = lambda _: str(everyone.wait())
    _, *answers = call(http_agent, *[request()] * 120)
    assert len({answer.reply for answer in answers}) == 120


@pytest.mark.parametrize("page", ["<!DOCTYPE html><title>Sign in</title>", "\n<html>"])
def test_a_web_page_is_no_reason_to_switch_the_dry_run_guard_off(http_agent, page):
    http_agent.handshake = (200, page, {"Content-Type": "text/html"})
    error = failure(http_agent)
    assert "web page" in error.cause
    assert "SIDE_EFFECTS" not in str(error)
    assert http_agent.requests == []
