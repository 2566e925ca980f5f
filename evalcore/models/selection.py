"""What to export, and which rows of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from evalcore.models.calls import Place
from evalcore.models.window import Window

Subject = Literal["calls", "feedback", "issues", "cases", "results"]

# A filter that was silently ignored would put more in a file than its sender thinks.
FILTERS: dict[Subject, tuple[str, ...]] = {
    "calls": ("text", "place", "intent", "ids"),
    "feedback": ("intent", "only_negative", "ids"),
    "issues": ("intent",),
    "cases": ("text", "suite", "ids"),
    "results": ("run", "base", "ids"),
}


@dataclass(frozen=True)
class Selection:
    """Which rows to export. A subject refuses the filters that `FILTERS` does not give it."""

    window: Window | None = None
    text: str = ""
    place: Place = "question"
    intent: str | None = None
    only_negative: bool = False
    suite: str | None = None
    run: str | None = None
    base: str | None = None
    ids: Sequence[str] | None = None
