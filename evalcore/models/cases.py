"""Test cases."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from evalcore.models.base import Model
from evalcore.models.copies import TurnCopy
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
    def _tolerate_odd_rows(cls, row: dict[str, Any]) -> dict[str, Any]:
        """One odd row from the team's own code must not hide the others."""
        row = row | {field: row.get(field) or "" for field in ("name", "person_name", "inbound_text")}
        if (history := read_history(row.get("conversation_history"))) is None:
            row["history_state"] = "unreadable"
        return row | {"conversation_history": history or []}

    @model_validator(mode="after")
    def _clear_fields_set(self) -> Self:
        """Saving `case.model_copy(update=…)` then changes those fields alone, however old the copy is."""
        self.model_fields_set.clear()
        return self


class CasePage(Model):
    cases: list[Case]
    total: int
    suites: dict[str, int]
    """Every suite, with its number of cases."""


class NewCase(TurnCopy):
    suites: list[str]
    checks: Checks = Field(default_factory=Checks)


class CaseLists(Checks):
    suites: list[str]


class CaseChange(CaseDraft):
    """Only the fields and checks that are set change the case."""

    id: str
    inbound_text: str = ""
    history_state: HistoryState = "whole"
    history_edited: bool = False
    production: None = None
    was: CaseLists | None = None
    """The suites and checks as the writer saw them, so that the store can keep what others have done since."""

    @property
    def is_empty(self) -> bool:
        return self.model_fields_set == {"id"}

    @model_serializer(mode="wrap")
    def _only_what_is_set(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = dump(self) | {"checks": self.checks.model_dump(exclude_unset=True)}
        return {field: fields[field] for field in self.model_fields_set}
