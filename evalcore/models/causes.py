"""What may explain an intent's thumbs-down, and what a fix did."""

from datetime import date
from typing import Literal

from evalcore.models.base import Model
from evalcore.models.issues import Basis, Figures, Fix


class DocumentUse(Model):
    name: str | None
    """None stands for the turns that retrieved nothing."""
    negative: int
    positive: int


class Retrieval(Model):
    turns: int
    """The intent's calls that logged what they retrieved."""
    retrieved_nothing: int
    documents: list[DocumentUse]


class Release(Model):
    day: date
    kind: Literal["model", "version", "prompt"]
    value: str | None

    def __str__(self) -> str:
        return f"{self.kind} {self.value}" if self.value else "a new prompt"


class FixOutcome(Model):
    """Up to 30 days on either side of a fix; its own day counts as after."""

    fix: Fix
    basis: Basis
    before: Figures
    after: Figures
    fell: bool
    """The rate is lower beyond chance."""
    rose: bool
