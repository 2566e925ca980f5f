"""Runs."""

from datetime import datetime
from typing import Literal

from evalcore.models.base import Model
from evalcore.models.turns import Turn

RunKind = Literal["suite", "rerun", "adopted"]


class Run(Model):
    id: str
    kind: RunKind
    state: Literal["running", "done", "cancelled", "stopped", "interrupted"]
    label: str | None
    suite: str | None
    question: str | None
    """The name of its case or turn, if it has only one."""
    item: str | None = None
    """Among the reruns of a call or rating: the id of its pair in this run."""
    author: str | None
    agent: str | None
    agent_version: str | None
    concurrency: int
    repeat: int
    timeout: float
    note: str | None
    created_at: datetime
    cases: int
    ok: int
    errors: int

    @property
    def total(self) -> int:
        return self.cases * self.repeat

    @property
    def unsent(self) -> int:
        return self.total - self.answered

    @property
    def answered(self) -> int:
        return self.ok + self.errors


class RunReport(Model):
    run: str
    summary: Run
    results: list[Turn]
