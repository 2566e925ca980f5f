import subprocess
import sys
from pathlib import Path

import pytest

from evalcore.errors import AgentDownError, AgentError
from evalcore.models.turns import Message
from tests.agents.turns import converse, request

ROOT = Path(__file__).parents[2]


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes team_bot.py in the working directory, and gives the name of its `answer`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(source):
        (tmp_path / "team_bot.py").write_text(source)
        return "team_bot:answer"

    yield write
    sys.modules.pop("team_bot", None)


@pytest.mark.parametrize("kind", ["def", "async def"])
@pytest.mark.parametrize("value", ["text", "{'reply': text}", "AgentReply(reply=text)"])
def test_a_function_may_be_sync_or_async_and_answer_in_three_forms(module, kind, value):
    name = module(
        "from evalcore.models.turns import AgentReply\n__version__ = '3.1'\n"
        f"{kind} answer(request):\n"
        f"    text = f'{{request.inbound_text}} {{request.dry_run}}'\n    return {value}"
    )
    version, answer = converse(request(), agent=name)
    assert (version, answer.reply) == ("3.1", "Hi True")


@pytest.mark.parametrize("kind", ["def", "async def"])
@pytest.mark.parametrize(
    "error", ["KeyError", "SystemExit", "StopIteration", "TimeoutError", "CancelledError"]
)
def test_whatever_the_function_raises_fails_only_that_turn(module, kind, error):
    name = module(
        f"from asyncio import CancelledError\n{kind} answer(request):\n    raise {error}('sk-hunter2')"
    )
    with pytest.raises(AgentError, match=error) as caught:
        converse(request(), agent=name, openai_api_key="sk-hunter2")
    assert "hunter2" not in str(caught.value)


def test_a_function_that_forgets_to_return_is_told_the_shape(module):
    with pytest.raises(AgentError, match="NoneType, not an object"):
        converse(request(), agent=module("def answer(request): pass"))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "not_installed"),
        ("def answer(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", "no attribute 'answer'"),
        ("answer = 5", "not a function"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_found_on_opening(module, source, cause):
    with pytest.raises(AgentDownError, match=cause):
        converse(agent=module(source))


def test_sync_calls_all_run_at_once(module):
    name = module(
        "import threading\nb = threading.Barrier(50, timeout=30)\ndef answer(r): return str(b.wait())"
    )
    _, *answers = converse(*[request()] * 50, agent=name)
    assert len({answer.reply for answer in answers}) == 50


def test_the_function_cannot_change_the_callers_history(module):
    turn = request(override_history=[Message(role="user", content="Earlier")])
    converse(turn, agent=module("def answer(request): return request.override_history.pop().content"))
    assert len(turn.override_history) == 1


def test_a_hung_call_can_be_timed_out_and_lets_the_process_exit(module):
    module("import threading\ndef answer(request): threading.Event().wait()")
    code = f"""
import asyncio, sys
sys.path.append({str(ROOT)!r})
from tests.agents.turns import agent_for, load_settings, request
agent = agent_for(load_settings(agent="team_bot:answer"))
asyncio.run(agent.open())
try:
    asyncio.run(asyncio.wait_for(agent.answer(request()), 0.05))
except TimeoutError:
    print("timed out")
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60) == "timed out\n"


def test_the_example_follows_the_history():
    turn = request("And next year?", override_history=[Message(role="user", content="How much leave?")])
    version, answer = converse(turn, agent="examples.python_agent:answer")
    assert (version, answer.reply) == ("1.0", "You have 29 days of leave.")
