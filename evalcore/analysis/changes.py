"""Whether two sets of replies differ in what they say, or only in how they say it."""

import re
from collections.abc import Sequence
from typing import Literal

from evalcore.models.base import Model


class Sample(Model):
    text: str
    intent: str | None = None


class FactChange(Model):
    kind: Literal["number", "amount", "date", "time", "link", "negation", "intent", "refusal", "subject"]
    before: str | None
    after: str | None

    def __str__(self) -> str:
        return f"{self.before or '(nothing)'} → {self.after or '(nothing)'}"


class Difference(Model):
    change: Literal["same", "wording", "content", "unstable"]
    facts: list[FactChange]
    size: float
    previous_unstable: bool
    current_unstable: bool


def difference(previous: Sequence[Sample], current: Sequence[Sample]) -> Difference:
    old, new = ({" ".join(re.findall(r"\d+", s.text)) for s in side} for side in (previous, current))
    facts = [] if old == new else [FactChange(kind="number", before=min(old), after=min(new))]
    same = {s.text for s in previous} == {s.text for s in current}
    return Difference(
        change="unstable"
        if len(old) > 1 or len(new) > 1
        else "content"
        if facts
        else "same"
        if same
        else "wording",
        facts=facts,
        size=1 if facts else 0,
        previous_unstable=len(old) > 1,
        current_unstable=len(new) > 1,
    )
