"""Issues: thumbs-down per intent, as counts and rates, against the window before."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from evalcore.analysis.statistics import interval, rising
from evalcore.calls import Rating
from evalcore.models.base import Model
from evalcore.scope import Scope
from evalcore.store.status import Status, pieces
from evalcore.window import Window, span
from evalcore.wording import counted

Basis = Literal["rated", "calls"]

# The store numbers the stretches between moments from 1: the previous window, the gap after it, then the days.
_PREVIOUS, _FIRST_DAY = 1, 3
RATINGS_A_REQUEST = 30_000


class Figures(Model):
    negative: int
    positive: int
    calls: int
    sample: int
    """What the rate is taken over: ratings, or calls for a team that records no thumbs-up."""
    rate: float | None
    interval: tuple[float, float] | None
    """Where the true rate lies with 95% confidence."""


class Issue(Figures):
    intent: str
    latest_diagnosis: str | None
    rising: bool
    previous: Figures
    daily_negative: list[int] = Field(exclude=True)
    daily_sample: list[int] = Field(exclude=True)


class Fix(Model):
    id: str
    intent: str
    fixed_on: date
    note: str
    author: str | None
    org_id: str | None
    """None for a fix that holds for all organisations."""


class Undated(Model):
    """How many rows are in no window: their time is empty, before 1970, or after today."""

    calls: int = 0
    ratings: int = 0

    def __bool__(self) -> bool:
        return bool(self.calls or self.ratings)

    def __str__(self) -> str:
        kinds = [counted(n, noun) for n, noun in ((self.calls, "call"), (self.ratings, "rating")) if n]
        return f"Left out, for a time that is empty, impossible or yet to come: {' and '.join(kinds)}."


class IssueReport(Model):
    model_config = ConfigDict(serialize_by_alias=True)

    from_: date = Field(serialization_alias="from")
    to: date
    timezone: str
    basis: Basis
    intents: list[Issue]
    """The most thumbs-down first."""
    total: Figures
    previous: Figures
    logs_begin: date | None
    """The day of the very first call, if the logs therefore miss some or all of the previous window."""
    unknown_ratings: int
    """Ratings whose value is neither negative nor positive under the mapping."""
    undated: Undated
    fixes: list[Fix]

    @property
    def window(self) -> Window:
        return Window(self.from_, self.to)

    def issue(self, intent: str) -> Issue | None:
        return next((issue for issue in self.intents if issue.intent == intent), None)


class RatedTurn(Rating):
    created_at: datetime
    intent: str
    question: str | None
    reply: str | None
    """Left out of lists; an export and `turn` have it."""
    message_id: str | None
    call_id: str | None
    org_id: str | None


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


class Issues(Scope):
    def issues(
        self, window: Window | None = None, *, days: int | None = None, status: Status | None = None
    ) -> IssueReport:
        """The issue list for a window, by default the last 30 days. A known `status` saves a request."""
        window = self._window(window, days)
        tally = self._tally(
            [*window.previous_moments(self.now(), self.zone), *window.moments(self.zone)], status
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
        begin = tally.first_call.astimezone(self.zone).date() if tally.first_call else None
        return IssueReport(
            from_=window.first,
            to=window.last,
            timezone=str(self.zone),
            basis=basis,
            intents=list(map(issue, intents, flags)),
            total=sum(now.values(), nothing).figures(basis),
            previous=sum(before.values(), nothing).figures(basis),
            logs_begin=begin if begin and (window.first - begin).days < window.length else None,
            unknown_ratings=tally.unknown,
            undated=tally.undated,
            fixes=tally.fixes,
        )

    def thumbs_down(
        self, intent: str | None = None, window: Window | None = None, *, days: int | None = None
    ) -> list[RatedTurn]:
        """Every thumbs-down of an intent, or of all, newest first."""
        pages = self._rating_pages(
            self._window(window, days), intent, only_negative=True, stride=RATINGS_A_REQUEST
        )
        return [RatedTurn.model_validate(row) for page in pages for row in page]

    def undated(self, until: datetime | str | None = None) -> Undated:
        return Undated.model_validate(self.store.call("undated", until=until or self._tomorrow()))

    def _tomorrow(self) -> datetime:
        return Window.ending(self.today(), 1).moments(self.zone)[-1]

    def _rating_pages(self, window: Window | None, intent: str | None, **options: Any) -> Iterator[list[Any]]:
        bounds = span(window, self.zone)
        while bounds["until"]:
            answer = self.store.call("ratings", intent=intent, **bounds, **options)
            yield answer["rows"]
            bounds["until"] = answer["stopped_at"]

    def _figures(
        self, intent: str, windows: tuple[Window, Window], status: Status | None
    ) -> tuple[Figures, Figures, Basis]:
        """An intent's figures in two windows, of which the second begins where the first ends."""
        (start, *_), (middle, *_, end) = (window.moments(self.zone) for window in windows)
        tally = self._tally([start, middle, end], status)
        first, second = (tally.counts[intent][stretch].figures(tally.basis) for stretch in (1, 2))
        return first, second, tally.basis

    def _tally(self, moments: list[datetime], status: Status | None) -> _Tally:
        """Counts between each moment and the next, in as many requests as the size of the logs calls for."""
        tally, diagnosed_since = _Tally(), moments[_FIRST_DAY - 1]
        for offset, bounds in pieces(moments, status or self.status()):
            # The first request also counts what is in no window.
            tomorrow = self._tomorrow() if bounds[0] == moments[0] else None
            answer = self.store.call(
                "tally", bounds=bounds, diagnosed_since=diagnosed_since, tomorrow=tomorrow
            )
            tally.add(answer, offset)
        return tally
