"""Who holds a job, and whether it goes on."""

from typing import Literal

from evalcore.models.base import Model
from evalcore.models.results import Run
from evalcore.store.client import Store, sql_function

Ending = Literal["done", "cancelled", "stopped"]


class Heartbeat(Model):
    run: str
    worker: str | None
    """None speaks for a worker that failed before it could claim the run."""
    state: Ending | None = None
    note: str | None = None


class Receipt(Model):
    go_on: bool
    """False once the run is cancelled, or is another worker's."""


class Reopened(Model):
    run: Run | None
    """None while its worker is, or may still be, alive."""


@sql_function
def claim_run(store: Store, *, run: str, worker: str) -> Run:
    """Gives a run to the first worker that asks, and refuses the others."""


@sql_function
def send_heartbeat(store: Store, *, heartbeat: Heartbeat) -> Receipt: ...


@sql_function
def reopen_run(
    store: Store,
    *,
    run: str,
    unclaimed: bool = False,
    concurrency: int | None = None,
    timeout: float | None = None,
) -> Reopened:
    """Readies an ended or interrupted run for a new worker, and with `unclaimed` one whose worker never came."""


@sql_function
def cancel_run(store: Store, *, run: str) -> None: ...
