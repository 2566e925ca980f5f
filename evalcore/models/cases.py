"""Test cases."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field, model_validator

from evalcore.models.base import Model
from evalcore.models.turns import HistoryState, Message, read_history

MAX_SUITE_NAME = 200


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
    last_run: str | None = None
    """The run that holds the newest result, whose status is `last_status`."""

    @model_validator(mode="before")
    @classmethod
    def _as_the_team_wrote_it(cls, row: dict[str, Any]) -> dict[str, Any]:
        """One odd row from the team's own code must not hide the others."""
        row = row | {field: row.get(field) or "" for field in ("name", "person_name", "inbound_text")}
        if (history := read_history(row.get("conversation_history"))) is None:
            row["history_state"] = "unreadable"
        return row | {"conversation_history": history or []}

    @model_validator(mode="after")
    def _nothing_is_set_yet(self) -> Self:
        """Saving `case.model_copy(update=…)` then changes those fields alone, however old the copy is."""
        self.model_fields_set.clear()
        return self
