"""Issues: thumbs-down per intent, as counts and rates, against the window before."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from evalcore.analysis.statistics import interval, rising
from evalcore.models.issues import Basis, Figures, Fix, Issue, IssueReport, Undated
from evalcore.models.window import Window
from evalcore.scope import Scope
from evalcore.store.api import issues as issues_api
from evalcore.store.status import Status, pieces

# The buckets of a report are the previous window, the gap after it, and then one for each day.
_PREVIOUS, _FIRST_DAY = 0, 2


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
class _Totals:
    """The answers to several requests, added up. `counts` is by intent and bucket."""

    counts: dict[str, dict[int, _Count]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(_Count))
    )
    diagnoses: dict[str, str] = field(default_factory=dict)
    unknown: int = 0
    undated: Undated = field(default_factory=Undated)
    first_call: datetime | None = None
    basis: Basis = "calls"
    fixes: list[Fix] = field(default_factory=list)

    def add(self, piece: issues_api.IntentCounts, first_bucket: int) -> None:
        for called in piece.calls:
            self.counts[called.intent][first_bucket + called.bucket].calls += called.calls
        for rated in piece.ratings:
            bucket = first_bucket + rated.bucket
            self.counts[rated.intent][bucket] += _Count(rated.negative, rated.positive)
            self.unknown += rated.unknown if bucket >= _FIRST_DAY else 0
        self.diagnoses |= piece.diagnoses
        self.undated = piece.undated or self.undated
        if piece.first_call and not self.first_call:
            self.first_call = datetime.fromisoformat(piece.first_call)
        self.fixes = piece.fixes
        if piece.records_positives:
            self.basis = "rated"


def count_issues(
    scope: Scope, window: Window | None = None, *, days: int | None = None, status: Status | None = None
) -> IssueReport:
    """The issue list for a window, by default the last 30 days. A known `status` saves a request."""
    window = scope.window(window, days)
    totals = _count_between(
        scope, [*window.previous_bounds(scope.now(), scope.zone), *window.day_starts(scope.zone)], status
    )
    basis, buckets = totals.basis, range(_FIRST_DAY, _FIRST_DAY + window.length)

    before = {intent: counts.get(_PREVIOUS, _Count()) for intent, counts in totals.counts.items()}
    now = {
        intent: sum(within, _Count())
        for intent, counts in totals.counts.items()
        if (within := [count for bucket, count in counts.items() if bucket >= _FIRST_DAY])
    }
    intents = sorted(now, key=lambda intent: (-now[intent].negative, -now[intent].calls, intent))
    flags = rising(
        [
            (now[i].negative, now[i].sample(basis), before[i].negative, before[i].sample(basis))
            for i in intents
        ]
    )

    def issue(intent: str, is_rising: bool) -> Issue:
        daily = [totals.counts[intent].get(bucket, nothing) for bucket in buckets]
        return Issue(
            **dict(now[intent].figures(basis)),
            intent=intent,
            latest_diagnosis=totals.diagnoses.get(intent),
            rising=is_rising,
            previous=before[intent].figures(basis),
            daily_negative=[count.negative for count in daily],
            daily_sample=[count.sample(basis) for count in daily],
        )

    nothing = _Count()
    begin = totals.first_call.astimezone(scope.zone).date() if totals.first_call else None
    return IssueReport(
        from_=window.first,
        to=window.last,
        timezone=str(scope.zone),
        basis=basis,
        intents=list(map(issue, intents, flags)),
        total=sum(now.values(), nothing).figures(basis),
        previous=sum(before.values(), nothing).figures(basis),
        logs_begin=begin if begin and (window.first - begin).days < window.length else None,
        unknown_ratings=totals.unknown,
        undated=totals.undated,
        fixes=totals.fixes,
    )


def count_undated(scope: Scope, until: datetime | str | None = None) -> Undated:
    return issues_api.undated(scope.store, until=until or _tomorrow(scope))


def _tomorrow(scope: Scope) -> datetime:
    return Window.ending(scope.today(), 1).day_starts(scope.zone)[-1]


def figures_in(
    scope: Scope, intent: str, windows: tuple[Window, Window], status: Status | None
) -> tuple[Figures, Figures, Basis]:
    """An intent's figures in two windows, of which the second begins where the first ends."""
    (start, *_), (middle, *_, end) = (window.day_starts(scope.zone) for window in windows)
    totals = _count_between(scope, [start, middle, end], status)
    first, second = (totals.counts[intent][bucket].figures(totals.basis) for bucket in (0, 1))
    return first, second, totals.basis


def _count_between(scope: Scope, bounds: list[datetime], status: Status | None) -> _Totals:
    """Counts between each bound and the next, in as many requests as the size of the logs calls for."""
    totals = _Totals()
    for first_bucket, part in pieces(bounds, status or scope.status()):
        # The first request also counts what is in no window.
        undated_from = _tomorrow(scope) if part[0] == bounds[0] else None
        piece = issues_api.count_by_intent(
            scope.store, bounds=part, diagnosed_since=bounds[_FIRST_DAY], undated_from=undated_from
        )
        totals.add(piece, first_bucket)
    return totals
