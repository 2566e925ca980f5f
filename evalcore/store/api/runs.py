"""Runs that replay cases or turns, and their results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict

from evalcore.models.base import Model
from evalcore.models.copies import Origin, RunItem
from evalcore.models.results import Run, RunKind, RunReport
from evalcore.models.turns import Document, Message, read_history
from evalcore.store.api.jobs import Heartbeat, Receipt
from evalcore.store.client import Store, sql_function


@dataclass(frozen=True)
class RunPlan:
    id: str
    concurrency: int
    repeat: int
    timeout: float
    label: str | None = None
    author: str | None = None
    agent: str | None = None


class UnsentItem(Origin):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    item: str
    is_case: bool
    repeats: list[int]
    inbound_text: str | None
    conversation_history: Annotated[list[Message] | None, BeforeValidator(read_history)]
    """None if the case holds something that is no history."""


class Unsent(Model):
    first_version: str | None
    """The agent's, when it gave the run's first reply."""
    items: list[UnsentItem]


@dataclass
class NewResult:
    """A row of `evalcore.results`. Not a model: the reply has been checked, and a run makes thousands."""

    id: str
    item: str
    repeat: int
    agent_version: str | None
    status: Literal["ok", "error", "timeout"]
    latency_ms: int | None = None
    error: str | None = None
    reply: str | None = None
    agent_latency_ms: int | None = None
    tokens: int | None = None
    intent: str | None = None
    model: str | None = None
    system_prompt: str | None = None
    retrieved: list[Document] | None = None
    call_log_id: str | None = None


@sql_function
def create_run(
    store: Store, *, plan: RunPlan, suite: str | None = None, ids: Sequence[str] | None = None
) -> Run:
    """Of the cases that `suite` and `ids` select."""


@sql_function
def create_rerun(store: Store, *, plan: RunPlan, items: Sequence[RunItem]) -> Run: ...


@sql_function
def begin_replay(store: Store, *, run: str, agent_version: str | None, errors_too: bool) -> Unsent:
    """The run takes this version of the agent, unless it already has a reply."""


@sql_function
def save_results(store: Store, *, results: Sequence[NewResult], heartbeat: Heartbeat) -> Receipt: ...


@sql_function
def runs(
    store: Store,
    *,
    kinds: Sequence[RunKind],
    limit: int,
    unfinished: bool,
    call: str | None,
    feedback: str | None,
) -> list[Run]:
    """The newest `limit` of each kind, newest first."""


@sql_function
def run_summary(store: Store, *, run: str) -> Run: ...


@sql_function
def results(store: Store, *, run: str) -> RunReport: ...
