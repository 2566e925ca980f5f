import subprocess
import sys

import pytest

from evalcore.agents.choose import agent_for, describe_agent
from evalcore.errors import InputError
from evalcore.settings import load_settings


@pytest.mark.parametrize(
    "name", [None, "agent.py", "bot:hunter2@host/agent", "http://", "http://host:hunter2/"]
)
def test_a_missing_or_unusable_agent_names_the_setting_but_not_its_value(name):
    with pytest.raises(InputError, match="EVALCORE_AGENT") as caught:
        agent_for(load_settings(agent=name))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "description"),
    [
        (None, None),
        ("builtin", "builtin"),
        ("team.bot:answer", "team.bot:answer"),
        ("https://bot:p@ss@agent.test:8443/turn?key=1#x", "https://agent.test:8443/***"),
        ("http://[::1]:8000/@team/turn", "http://[::1]:8000/***"),
        ("https://agent.test/", "https://agent.test"),
        ("https://bot:hunter#2@agent.test", "(not a valid URL)"),
        ("htps://bot:hunter2@agent.test", "(not recognised)"),
    ],
)
def test_a_description_holds_no_secret(name, description):
    assert describe_agent(load_settings(agent=name)) == description


def test_choosing_and_loading_import_nothing_heavy():
    code = (
        "import sys, evalcore.agents.choose, evalcore.agents.builtin, evalcore.demo.load;"
        "print({'aiohttp', 'openai', 'evalcore.demo.traffic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
