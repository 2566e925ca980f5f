"""Conversations in OpenAI's `messages` form."""

from typing import Any, Literal

from evalcore.files.json_reader import parse_json
from evalcore.files.source import CellError, quoted
from evalcore.models.base import storable
from evalcore.models.turns import Message

_SPEAKERS: dict[str, Literal["user", "assistant"]] = {"user": "user", "assistant": "assistant"}
_SKIPPED_ROLES = ("system", "developer", "tool", "function")
# Reasoning and other parts can have a `text` too.
_TEXT_PARTS = ("text", "input_text", "output_text")
_FORM = 'Write it as [{"role": "user", "content": "…"}, {"role": "assistant", "content": "…"}].'


def read_messages(text: str) -> list[Message]:
    """What the user and the assistant said, without system prompts and tool calls."""
    items = parse_json(text) if text.strip() else None
    if items is None:
        return []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise CellError("this is not a list of messages.", _FORM)
    messages = []
    for number, item in enumerate(items, 1):
        role = str(item.get("role")).strip().lower()
        if role in _SKIPPED_ROLES:
            continue
        if role not in _SPEAKERS:
            raise CellError(f"message {number} has the unknown role {quoted(role)}.", _FORM)
        content = _text(item.get("content", item.get("parts")))
        if content is not None:
            messages.append(Message(role=_SPEAKERS[role], content=storable(content)))
        elif role == "user":
            raise CellError(f"message {number} is the user's and has no text.", _FORM)
    return messages


def last_question(text: str) -> tuple[str, list[Message]]:
    """The user's last message, and the history before it."""
    messages = read_messages(text)
    for position in reversed(range(len(messages))):
        if messages[position].role == "user":
            return messages[position].content, [m for m in messages[:position] if m.content.strip()]
    raise CellError("no message is the user's, so there is no question.", _FORM)


def _text(content: Any) -> str | None:
    if content is None or isinstance(content, str):
        return content
    if not isinstance(content, list):
        raise CellError("a message's content is neither text nor a list of parts.", _FORM)
    parts = [part if isinstance(part, dict) else {"text": part} for part in content]
    texts = [part.get("text") for part in parts if part.get("type", "text") in _TEXT_PARTS]
    return "\n".join(text for text in texts if isinstance(text, str)) or None
