"""A case's previous and current reply, and people's verdicts on them."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from evalcore.models.base import Model
from evalcore.models.copies import Origin
from evalcore.models.results import Run
from evalcore.models.turns import HistoryState, Message, Turn

Change = Literal["same", "wording", "content", "unstable", "error", "added", "removed", "unsent"]
Kind = Literal["number", "amount", "date", "time", "link", "negation", "intent", "refusal", "subject"]
Judgement = Literal["better", "same", "worse", "both_bad"]


class FactChange(Model):
    """`before` is None for a fact that was added, and `after` for one that was dropped."""

    kind: Kind
    before: str | None
    after: str | None

    def __str__(self) -> str:
        return f"{self.before or '(nothing)'} → {self.after or '(nothing)'}"


class Verdict(Model):
    """A person's view of the current reply against the previous one."""

    case: str = Field(validation_alias="item")
    against: str
    reviewer_id: str
    reviewer: str
    """A label only: two people may give one name, or none."""
    blind: bool
    verdict: Judgement
    note: str
    created_at: datetime
    repeat: int | None
    against_repeat: int | None
    """The repeats that were on show."""


class Side(Model):
    """A case's turns on one side of a pair: one a repeat."""

    kind: Literal["run", "production", "reference"]
    run: str | None = None
    fingerprint: str | None = None
    """Of the question and history that the run sent. Production has neither a run nor a fingerprint."""
    results: list[Turn]
    shown: Turn | None = None
    """The reply that stands for the side's repeats, and is judged."""

    @property
    def key(self) -> str:
        """How a stored verdict names this side in its `against`."""
        return f"reference {self.results[0].id}" if self.kind == "reference" else self.run or "production"

    @property
    def question(self) -> str | None:
        return self.results[0].question

    @property
    def replies(self) -> list[Turn]:
        return [result for result in self.results if result.status == "ok"]

    @property
    def text(self) -> str | None:
        return self.shown.reply if self.shown else None


class PairedCase(Origin):
    """The case or turn that a pair is about, as the run sent it."""

    case: str
    name: str
    question: str
    history: list[Message]
    """Empty in a whole comparison, unless its histories were asked for."""
    history_state: HistoryState
    case_state: Literal["unchanged", "changed", "deleted", "none"]
    """What has become of the case since; `none` for a rerun, which has no case."""
    is_variation: bool
    comment: str | None
    """What the user said with their thumb."""


class Pair(PairedCase):
    run: str
    previous: str | None
    current: str | None
    change: Change
    facts: list[FactChange]
    size: float
    newly_unstable: bool
    failed_checks: list[str]
    """Of the checks that the case had when the run began."""
    failed_later_checks: list[str]
    reference: str | None
    """The reply that is the case's reference now."""
    approved: bool
    """The current reply is that reference, and no repeat contradicts it."""
    without_reference: "Pair | None"
    """If the previous side is a reference that has since been withdrawn: the pair as it would be without."""
    input_differs: bool
    """The two sides were not asked the same."""
    previous_side: Side | None
    current_side: Side | None


class Comparison(Model):
    run: Run
    base: str | None
    pairs: list[Pair]
    """The largest change first."""
    verdicts: list[Verdict]
