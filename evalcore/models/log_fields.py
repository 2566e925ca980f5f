"""The fields of the team's tables. Set-up, the local tables, `doctor` and the files all go by this list."""

from typing import Literal, NamedTuple

LogKind = Literal["calls", "messages", "feedback"]
Part = Literal[LogKind, "cases"]
# `message` is a message's id, `label` a trimmed name, and `prose` a text that may be kept as a JSON object.
Kind = Literal["id", "message", "time", "text", "label", "prose", "amount", "json", "role", "rating"]


class LogField(NamedTuple):
    name: str
    """In a mapping file, and the column's name where there is none."""
    kind: Kind = "text"
    needed: bool = False
    feeds: str | None = None
    """What a team goes without if it has no such column."""


FIELDS: dict[Part, tuple[LogField, ...]] = {
    "calls": (
        LogField("id", "id", needed=True),
        LogField("message_id", "message", needed=True),
        LogField("created_at", "time", needed=True),
        LogField("intent", "label", feeds="intents, so every call counts as (no intent)"),
        LogField("org_id", feeds="the organisation of a call, unless its message has one"),
        LogField("conversation_id", "id", feeds="telling a replay's log by its conversation id"),
        LogField("user_message", needed=True),
        LogField("response_text", needed=True),
        LogField("agent", feeds="marks for new versions"),
        LogField("latency_ms", "amount", feeds="production's latency"),
        LogField("person_id", feeds="the person's id in a replay"),
        LogField("person_name", feeds="the person's name in a replay"),
        LogField("department", feeds="the department in a replay"),
        LogField("model", feeds="production's model, and marks for a new one"),
        LogField("total_tokens", "amount", feeds="production's token count"),
        LogField("system_prompt", feeds="production's prompt, and marks for a new one"),
        LogField("retrieved", "json", feeds="the documents that production retrieved"),
    ),
    "messages": (
        LogField("id", "message", needed=True),
        LogField("conversation_id", "id", needed=True),
        # The mapping layer reads it as `role`, which is all that the queries know.
        LogField("from_self", "role", needed=True),
        LogField("text", needed=True),
        LogField("created_at", "time", needed=True),
        LogField("org_id"),
    ),
    "feedback": (
        LogField("id", "id", needed=True),
        LogField("message_id", "message", needed=True),
        LogField("rating", "rating", needed=True),
        LogField("comment", feeds="users' comments"),
        LogField("auto_analysis", "prose", feeds="the team's own diagnoses"),
        LogField("created_at", "time", needed=True),
        LogField("org_id"),
        LogField("person_id"),
    ),
    "cases": (
        LogField("id", "id", needed=True),
        LogField("name", needed=True),
        LogField("inbound_text", needed=True),
        LogField("conversation_history", "json", needed=True),
        LogField("person_name", needed=True),
        LogField("department", needed=True),
        LogField("source_log_id"),
        LogField("last_run_at", "time"),
        LogField("last_run_response"),
        LogField("last_run_latency_ms", "amount"),
        LogField("last_run_tokens", "amount"),
        LogField("last_run_call_log_id"),
        LogField("org_id"),
        LogField("person_id"),
    ),
}

# By a name such as "calls.intent".
FEEDS = {
    f"{part}.{field.name}": field.feeds for part, fields in FIELDS.items() for field in fields if field.feeds
}
