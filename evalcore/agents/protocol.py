"""What evalcore needs of an agent."""

from typing import Protocol

from evalcore.models.turns import AgentReply, AgentRequest


class Agent(Protocol):
    """Used inside one event loop: `open`, any number of concurrent `answer`s, `close`.

    Failures are raised as `AgentError`. The caller applies the time-out.
    """

    async def open(self) -> str | None:
        """Check that replaying is possible and safe, and give the agent's version."""

    async def answer(self, request: AgentRequest) -> AgentReply: ...

    async def close(self) -> None: ...
