"""Test cases."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from evalcore.models.base import Model
from evalcore.models.turns import Message

HistoryState = Literal["whole", "cut", "missing"]


class Checks(Model):
    """What an analyst requires of a case's reply."""

    must_contain: list[str] = Field(default_factory=list)
    must_not_contain: list[str] = Field(default_factory=list)
    expected_intent: str | None = None
    expected_document: str | None = None


class CaseDraft(Model):
    """A case as a person writes or imports it.

    With the id of an existing case, only the fields that were set change that case.
    """

    id: str | None = None
    name: str = ""
    person_name: str = ""
    person_id: str | None = None
    department: str | None = None
    org_id: str | None = None
    source_log_id: str | None = None
    conversation_history: list[Message] = Field(default_factory=list)
    inbound_text: str
    suites: list[str] = Field(default_factory=list)
    checks: Checks = Field(default_factory=Checks)


class Case(CaseDraft):
    """A row of `ai_test_cases`, with what evalcore keeps beside it."""

    id: str
    history_state: HistoryState = "whole"
    reference: str | None = None
    last_run_at: datetime | None = None
    last_run_response: str | None = None
    last_run_latency_ms: int | None = None
    last_run_tokens: int | None = None
    last_run_call_log_id: str | None = None
    last_status: str | None = None
