"""Picks the agent that EVALCORE_AGENT names."""

import re

from evalcore.agents.protocol import Agent
from evalcore.agents.secrecy import public_address
from evalcore.errors import InputError
from evalcore.settings import Settings

_URL = re.compile("https?://", re.I)
_FUNCTION = re.compile(r"[^\W\d]\w*(\.\w+)*:[^\W\d]\w*(\.\w+)*")
_REMEDY = "Set EVALCORE_AGENT to the agent's URL (https://…), to a Python module:function, or to builtin."


def agent_for(settings: Settings) -> Agent:
    """The agent, not yet opened. Each kind is imported only when it is used."""
    name = settings.agent
    if name is None:
        raise InputError("No agent is set, so nothing can be replayed.", _REMEDY)
    if _URL.match(name):
        from evalcore.agents.http import HttpAgent

        return HttpAgent(name, settings)
    if _FUNCTION.fullmatch(name):
        from evalcore.agents.python import PythonAgent

        return PythonAgent(name, settings)
    if name == "builtin":
        from evalcore.agents.builtin import builtin_agent

        return builtin_agent(settings)
    # The value is not repeated: it may be a mistyped URL with a secret in it.
    raise InputError("EVALCORE_AGENT is not a URL, a module:function or builtin.", _REMEDY)


def describe_agent(settings: Settings) -> str | None:
    """The agent's name, safe to show and to store; None when no agent is set."""
    name = settings.agent
    if name is None or name == "builtin" or _FUNCTION.fullmatch(name):
        return name
    return public_address(name) if _URL.match(name) else "(not recognised)"
