"""Checks what an agent answered against the shape that evalcore expects."""

from pydantic import ValidationError

from evalcore.errors import AgentError
from evalcore.models.turns import AgentReply


def checked_reply(answer: object) -> AgentReply:
    try:
        return AgentReply.model_validate(answer)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        problem = f"{field}: {first['msg']}" if field else f"it is a {type(answer).__name__}, not an object"
        raise AgentError(
            f"The agent's answer has the wrong shape ({problem}).",
            'Have it answer {"reply": "…"}, optionally with logParams and callLogId.',
        ) from None
