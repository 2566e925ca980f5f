"""Issues: thumbs-down per intent, as counts and rates, against the window before."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from evalcore.analysis.statistics import interval, rising
from evalcore.models.issues import Basis, Figures, Fix, Issue, IssueReport, Undated
from evalcore.models.window import Window
from evalcore.scope import Scope
from evalcore.store.status import Status, pieces

# The store numbers the stretches between moments from 1: the previous window, the gap after it, then the days.
_PREVIOUS, _FIRST_DAY = 1, 3


@dataclass
class _Count:
    negative: int = 0
    positive: int = 0
    calls: int = 0

    def __add__(self, other: "_Count") -> "_Count":
        return _Count(
            self.negative + other.negative, self.positive + other.positive, self.calls + other.calls
        )

    def sample(self, basis: Basis) -> int:
        return self.negative + self.positive if basis == "rated" else self.calls

    def figures(self, basis: Basis) -> Figures:
        sample = self.sample(basis)
        rate = self.negative / sample if sample else None
        return Figures(**vars(self), sample=sample, rate=rate, interval=interval(self.negative, sample))


@dataclass
class _Tally:
    counts: dict[str, dict[int, _Count]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(_Count))
    )
    diagnoses: dict[str, str] = field(default_factory=dict)
    unknown: int = 0
    undated: Undated = field(default_factory=Undated)
    first_call: datetime | None = None
    basis: Basis = "calls"
    fixes: list[Fix] = field(default_factory=list)

    def add(self, answer: Any, offset: int) -> None:
        for stretch, intent, calls in answer["calls"]:
            self.counts[intent][stretch + offset].calls += calls
        for stretch, intent, negative, positive, unknown in answer["ratings"]:
            self.counts[intent][stretch + offset] += _Count(negative, positive)
            self.unknown += unknown if stretch + offset >= _FIRST_DAY else 0
        self.diagnoses |= answer["diagnoses"]
        if answer["undated"]:
            self.undated = Undated.model_validate(answer["undated"])
        if answer["first_call"] and not self.first_call:
            self.first_call = datetime.fromisoformat(answer["first_call"])
        self.fixes = [Fix.model_validate(fix) for fix in answer["fixes"]]
        if answer["records_positives"]:
            self.basis = "rated"


def count_issues(
    scope: Scope, window: Window | None = None, *, days: int | None = None, status: Status | None = None
) -> IssueReport:
    """The issue list for a window, by default the last 30 days. A known `status` saves a request."""
    window = scope.window(window, days)
    tally = _count_between(
        scope, [*window.previous_bounds(scope.now(), scope.zone), *window.day_starts(scope.zone)], status
    )
    basis, stretches = tally.basis, range(_FIRST_DAY, _FIRST_DAY + window.length)

    before = {intent: counts.get(_PREVIOUS, _Count()) for intent, counts in tally.counts.items()}
    now = {
        intent: sum(within, _Count())
        for intent, counts in tally.counts.items()
        if (within := [count for stretch, count in counts.items() if stretch >= _FIRST_DAY])
    }
    intents = sorted(now, key=lambda intent: (-now[intent].negative, -now[intent].calls, intent))
    flags = rising(
        [
            (now[i].negative, now[i].sample(basis), before[i].negative, before[i].sample(basis))
            for i in intents
        ]
    )

    def issue(intent: str, is_rising: bool) -> Issue:
        daily = [tally.counts[intent].get(stretch, nothing) for stretch in stretches]
        return Issue(
            **dict(now[intent].figures(basis)),
            intent=intent,
            latest_diagnosis=tally.diagnoses.get(intent),
            rising=is_rising,
            previous=before[intent].figures(basis),
            daily_negative=[count.negative for count in daily],
            daily_sample=[count.sample(basis) for count in daily],
        )

    nothing = _Count()
    begin = tally.first_call.astimezone(scope.zone).date() if tally.first_call else None
    return IssueReport(
        from_=window.first,
        to=window.last,
        timezone=str(scope.zone),
        basis=basis,
        intents=list(map(issue, intents, flags)),
        total=sum(now.values(), nothing).figures(basis),
        previous=sum(before.values(), nothing).figures(basis),
        logs_begin=begin if begin and (window.first - begin).days < window.length else None,
        unknown_ratings=tally.unknown,
        undated=tally.undated,
        fixes=tally.fixes,
    )


def count_undated(scope: Scope, until: datetime | str | None = None) -> Undated:
    return Undated.model_validate(scope.store.call("undated", until=until or _tomorrow(scope)))


def _tomorrow(scope: Scope) -> datetime:
    return Window.ending(scope.today(), 1).day_starts(scope.zone)[-1]


def figures_in(
    scope: Scope, intent: str, windows: tuple[Window, Window], status: Status | None
) -> tuple[Figures, Figures, Basis]:
    """An intent's figures in two windows, of which the second begins where the first ends."""
    (start, *_), (middle, *_, end) = (window.day_starts(scope.zone) for window in windows)
    tally = _count_between(scope, [start, middle, end], status)
    first, second = (tally.counts[intent][stretch].figures(tally.basis) for stretch in (1, 2))
    return first, second, tally.basis


def _count_between(scope: Scope, moments: list[datetime], status: Status | None) -> _Tally:
    """Counts between each moment and the next, in as many requests as the size of the logs calls for."""
    tally, diagnosed_since = _Tally(), moments[_FIRST_DAY - 1]
    for offset, bounds in pieces(moments, status or scope.status()):
        # The first request also counts what is in no window.
        tomorrow = _tomorrow(scope) if bounds[0] == moments[0] else None
        answer = scope.store.call("tally", bounds=bounds, diagnosed_since=diagnosed_since, tomorrow=tomorrow)
        tally.add(answer, offset)
    return tally
