"""A row of each export. Its fields are the file's columns, in order, and their types say how a cell is written.

Tuples, since an export passes on a hundred thousand of them.
"""

from typing import NamedTuple, NewType

Timestamp = NewType("Timestamp", str)
"""ISO 8601 with an offset. It stays text, because a CSV or JSONL file holds it as that."""
Json = NewType("Json", object)


class CallRow(NamedTuple):
    """The store fills in the columns that it is asked for, and a search asks for the first five."""

    id: str | None
    created_at: Timestamp
    intent: str | None
    question: str | None
    reply: str | None
    agent: str | None = None
    model: str | None = None
    latency_ms: int | None = None
    total_tokens: int | None = None
    message_id: str | None = None
    conversation_id: str | None = None
    org_id: str | None = None
    person_id: str | None = None
    person_name: str | None = None
    department: str | None = None
    retrieved: Json | None = None
    system_prompt: str | None = None


class RatingRow(NamedTuple):
    id: str
    created_at: Timestamp
    rating: str
    intent: str
    question: str | None
    reply: str | None
    comment: str | None
    diagnosis: str | None
    model_diagnosis: str | None
    message_id: str | None
    call_id: str | None
    org_id: str | None
    conversation_id: str | None
    person_id: str | None
    person_name: str | None
    department: str | None
    rater: str | None


class IssueRow(NamedTuple):
    intent: str
    negative: int
    positive: int
    calls: int
    rate: float | None
    sample: int
    rate_low: float | None
    rate_high: float | None
    rising: bool
    previous_negative: int
    previous_sample: int
    previous_rate: float | None
    latest_diagnosis: str | None
    rate_over: str
    from_: str
    to: str
    timezone: str


class ResultRow(NamedTuple):
    run: str
    case: str
    name: str
    repeat: int
    status: str
    question: str
    previous: str | None
    reply: str | None
    change: str
    changed_facts: str
    failed_checks: str
    verdict: str
    note: str
    reviewer: str
    comment: str | None
    error: str | None
    latency_ms: int | None
    agent_latency_ms: int | None
    tokens: int | None
    intent: str | None
    model: str | None
    agent_version: str | None
    created_at: Timestamp | None
    id: str | None
    conversation_history: Json
    person_id: str | None
    person_name: str | None
    department: str | None
    org_id: str | None
    source_log_id: str | None
