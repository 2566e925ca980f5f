"""What a kind of job must provide. Claiming, pacing, saving in time and stopping are the runner's."""

from collections.abc import Sequence
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from evalcore.models.results import Run
from evalcore.store.api.jobs import Heartbeat

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch(NamedTuple, Generic[Item]):
    run: Run
    items: Sequence[Item]
    note: str | None = None
    """For the run, when it ends."""


class Outcome(NamedTuple, Generic[Result]):
    result: Result
    status: Literal["ok", "failed", "unreachable", "unusable"] = "ok"
    """An `unusable` item was never sent, so it says nothing of the service's health."""
    error: str = ""


class BusyError(Exception):
    """The service turned the item away unprocessed. `note` is for the run, if it stops over this."""

    def __init__(self, note: str, retry_after: float | None) -> None:
        self.note, self.retry_after = note, retry_after


class Task(Protocol[Item, Result]):
    """The async methods run on the worker's event loop, and the others in the thread that called it."""

    kind: str

    async def open(self) -> None:
        """Raise if the work cannot be done at all."""

    async def close(self) -> None: ...

    def begin(self, run: Run) -> Batch[Item]:
        """What is still to do in a run that the worker has just claimed."""

    async def perform(self, item: Item) -> Outcome[Result]:
        """Called for several items at once. A failure is an outcome too; only `BusyError` is raised."""

    def save(self, results: list[Result], heartbeat: Heartbeat) -> bool:
        """Store both in one request, and say whether to go on. Saving a result twice must be harmless."""

    def reduce(self, result: Result, refusal: str) -> Outcome[Result] | None:
        """Less of a result that the store refuses, or None if there is nothing left to drop."""
