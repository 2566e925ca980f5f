import asyncio

from evalcore.agents.choose import agent_for
from evalcore.models.turns import AgentRequest
from evalcore.settings import load_settings


def request(question="Hi", **fields):
    return AgentRequest(conversation_id="eval-1", inbound_text=question, **fields)


def converse(*requests, **settings):
    """Open the agent that the settings name, send the requests at once, and give (version, *answers)."""

    async def session():
        agent = agent_for(load_settings(**settings))
        version = await agent.open()
        try:
            return version, *await asyncio.gather(*map(agent.answer, requests))
        finally:
            await agent.close()

    return asyncio.run(session())
