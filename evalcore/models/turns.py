"""One turn of a conversation: what the agent is asked, and what it answers."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache
from operator import not_
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    WrapValidator,
    field_validator,
)
from pydantic.alias_generators import to_camel

from evalcore.models.base import Model

HistoryState = Literal["whole", "cut", "missing", "unreadable"]


class Message(Model):
    role: Literal["user", "assistant"]
    content: str


@cache
def _history() -> TypeAdapter[list[Message]]:
    return TypeAdapter(list[Message])


def read_history(stored: Any) -> list[Message] | None:
    """A stored `conversation_history`, which a text column holds as JSON. None if it is something else."""
    try:
        if stored and isinstance(stored, str):
            return _history().validate_json(stored)
        return _history().validate_python(stored or [])
    except ValidationError:
        return None


class Document(Model):
    """A document that the agent retrieved."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    title: str | None = None
    score: float | None = Field(default=None, allow_inf_nan=False)

    @property
    def name(self) -> str:
        return self.title or self.id or "(untitled)"


def _documents(logged: Any) -> list[Document] | None:
    """Teams log what they retrieved in many shapes; one that is not ours is shown as it stands."""
    if isinstance(logged, str):
        with suppress(ValueError, RecursionError):
            logged = json.loads(logged)
    if logged is None:
        return None
    return [_document(entry) for entry in (logged if isinstance(logged, list) else [logged])]


def _document(entry: Any) -> Document:
    with suppress(ValueError):
        if (document := Document.model_validate(entry)).id or document.title:
            return document
    return Document(
        title=entry if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False, default=dict)
    )


Retrieved = Annotated[list[Document] | None, BeforeValidator(_documents)]


class Turn(Model):
    """A question, and the agent's reply or its failure to give one: in production, a replay or a reference."""

    id: str | None = None
    case: str | None = None
    repeat: int = 1
    """These three say which result of a run it is. A turn from production has no id and no case."""
    question: str | None = None
    history: Annotated[list[Message], BeforeValidator(lambda stored: read_history(stored) or [])] = Field(
        default_factory=list, exclude_if=not_
    )
    """Like the prompt, it is left out where all turns of a run are read at once."""
    status: Literal["ok", "error", "timeout"] = "ok"
    reply: str | None = None
    error: str | None = None
    latency_ms: int | None = None
    """From request to answer, as evalcore measured it."""
    agent_latency_ms: int | None = None
    """As the agent reported it, which is what production logs too."""
    tokens: int | None = None
    intent: str | None = None
    model: str | None = None
    system_prompt: str | None = None
    retrieved: Retrieved = None
    agent_version: str | None = None
    created_at: datetime | None = None


class Wire(Model):
    """Spelled in camelCase over HTTP; either spelling is read."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, validate_by_alias=True, coerce_numbers_to_str=True
    )


class AgentRequest(Wire):
    org_id: str | None = None
    conversation_id: str
    person_id: str | None = None
    person_name: str | None = None
    department: str | None = None
    inbound_text: str
    override_history: list[Message] = Field(default_factory=list)
    dry_run: bool = True


def _whole(value: Any) -> Any:
    # JavaScript timers give fractions of a millisecond.
    return round(value) if isinstance(value, float) and abs(value) < 2**31 else value


Amount = Annotated[int, BeforeValidator(_whole), Field(ge=0, lt=2**31)]


def _unknown_if_odd(value: Any, read: Callable[[Any], Any]) -> Any:
    """An odd value must not cost the reply that it came with."""
    try:
        return read(value)
    except (ValueError, TypeError, RecursionError):
        return None


class LogParams(Model):
    """What the agent says about its own work. Unknown is None, never 0."""

    total_tokens: Amount | None = None
    latency_ms: Amount | None = None
    intent: str | None = None
    model: str | None = None
    system_prompt: str | None = None
    retrieved: Retrieved = None

    _lenient = field_validator("*", mode="wrap")(_unknown_if_odd)


class AgentReply(Wire):
    reply: str = Field(strict=True)
    log_params: Annotated[
        LogParams, WrapValidator(lambda given, read: _unknown_if_odd(given, read) or LogParams())
    ] = Field(default_factory=LogParams)
    # A longer id would not fit an index on the team's last_run_call_log_id.
    call_log_id: Annotated[str | None, Field(max_length=500), WrapValidator(_unknown_if_odd)] = None
