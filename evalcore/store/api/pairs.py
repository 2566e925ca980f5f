"""A run's results beside those to compare them with, and people's verdicts on them."""

from datetime import datetime
from typing import Any

from pydantic import model_validator

from evalcore.models.base import Model
from evalcore.models.cases import Checks
from evalcore.models.pairs import Judgement, PairedCase, Side, Verdict
from evalcore.models.results import Run
from evalcore.models.turns import read_history
from evalcore.store.client import Store, sql_function


class PairRow(PairedCase):
    """A name with `_then` holds what the case had when the run began."""

    current: Side | None
    previous: Side | None
    reference: Side | None
    reference_then: Side | None
    withdrawn: bool
    """`reference_then` is no longer approved."""
    checks: Checks | None
    checks_then: Checks | None

    @model_validator(mode="before")
    @classmethod
    def _mark_unreadable_history(cls, row: dict[str, Any]) -> dict[str, Any]:
        history = read_history(row["history"])
        return row | (
            {"history": [], "history_state": "unreadable"} if history is None else {"history": history}
        )


class PairRows(Model):
    run: Run
    pairs: list[PairRow]
    verdicts: list[Verdict]


@sql_function
def pairs(
    store: Store, *, run: str, base: str | None, item: str | None = None, histories: bool = False
) -> PairRows:
    """With `item` only that pair, and with its history and prompts."""


@sql_function
def judge(
    store: Store,
    *,
    run: str,
    item: str,
    repeat: int,
    against: str,
    against_repeat: int,
    reviewer_id: str,
    reviewer: str,
    blind: bool,
    verdict: Judgement | None,
    note: str,
) -> list[Verdict]:
    """Saves a verdict, or with None takes it back. Gives all verdicts of the run."""


@sql_function
def sign_verdicts(store: Store, *, reviewer_id: str, reviewer: str) -> None: ...


@sql_function
def verdicts(store: Store, *, run: str) -> list[Verdict]: ...


@sql_function
def intent_verdicts(store: Store, *, intent: str) -> list[Verdict]:
    """Those on the newest judged replay of each of the intent's turns."""


@sql_function
def runs_of(store: Store, *, since: datetime, until: datetime) -> list[str]:
    """The ids of the runs that have a result in that time, newest first."""
