"""A Python agent with made-up answers. Use it with EVALCORE_AGENT=examples.python_agent:answer."""

from evalcore.models.turns import AgentReply, AgentRequest, LogParams

__version__ = "1.0"


def answer(request: AgentRequest) -> AgentReply:
    """May also be `async`. While `request.dry_run` is true it must file, send and store nothing."""
    questions = [message.content for message in request.override_history if message.role == "user"]
    if not any("leave" in question.lower() for question in [*questions, request.inbound_text]):
        return AgentReply(reply="I only know about leave.")
    days = 29 if "next year" in request.inbound_text.lower() else 27
    return AgentReply(reply=f"You have {days} days of leave.", log_params=LogParams(intent="leave"))
