import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from evalcore.errors import AgentDownError, AgentError
from evalcore.models.turns import Message
from tests.agents.turns import converse, request
from tests.parts.node import node, node_modules

HERE = Path(__file__).parent
TOKEN = "bridge-token-81c4"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bridge")
    source = shutil.copy(HERE.parents[1] / "examples/bridge.ts", folder / "bridge.mts")
    compiler = node_modules() / "typescript/bin/tsc"
    subprocess.run(
        [node(), compiler, "--noCheck", "--target", "es2022", "--module", "node16", source], check=True
    )
    return shutil.copy(HERE / "bridge_host.mjs", folder)


@contextmanager
def serving(host, **environment):
    with subprocess.Popen([node(), host], env=os.environ | environment, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def url(host):
    with serving(host, BRIDGE_TOKEN=TOKEN) as url:
        yield url


def test_a_turn_reaches_handle_agent_turn_as_a_dry_run(url):
    turn = request("En dan?", person_name="Zoë", override_history=[Message(role="user", content="Verlof?")])
    version, answer = converse(turn, agent=url, agent_token=TOKEN)
    seen = json.loads(answer.reply)
    assert (seen["inboundText"], seen["personName"], seen["dryRun"]) == ("En dan?", "Zoë", True)
    assert seen["overrideHistory"] == [{"role": "user", "content": "Verlof?"}]
    assert (version, answer.call_log_id, answer.log_params.latency_ms) == ("2.1", "81", 2)


@pytest.mark.parametrize("token", [None, "short", TOKEN + "x"])
def test_another_token_is_turned_away(url, token):
    with pytest.raises(AgentDownError, match="HTTP 401"):
        converse(agent=url, agent_token=token)


@pytest.mark.parametrize("environment", [{}, {"BRIDGE_TOKEN": ""}])
def test_a_bridge_without_a_token_serves_nobody(host, environment):
    with serving(host, **environment) as url, pytest.raises(AgentDownError, match="has no token"):
        converse(agent=url, agent_token="undefined")


def test_a_turn_that_is_no_dry_run_or_no_turn_is_refused(url):
    with pytest.raises(AgentError, match="HTTP 400"):
        converse(request(dry_run=False), agent=url, agent_token=TOKEN)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    assert httpx.post(url, content="{", headers=headers, trust_env=False).status_code == 400


def test_what_the_agent_throws_stays_on_its_side(url):
    with pytest.raises(AgentError, match="HTTP 500") as caught:
        converse(request("Throw"), agent=url, agent_token=TOKEN)
    assert "hunter2" not in str(caught.value)
