"""An issue report as series over time, for the charts of the pages and of the report."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from evalcore.causes import Release
from evalcore.issues import Issue, IssueReport

MOST_SERIES = 5
_DAYS_DRAWN_SINGLY = 120


class Series(NamedTuple):
    intent: str | None
    """None for the remaining intents together."""
    negative: list[int]
    sample: list[int]


class Timeline(NamedTuple):
    days: list[date]
    """The first day of each step."""
    step: int
    series: list[Series]

    @property
    def smoothing(self) -> int:
        """Over how many steps a rate is taken: one day's few ratings would show mostly chance."""
        return 1 if self.step > 1 or len(self.days) < 14 else 7 if len(self.days) < 60 else 14

    def pooled(self, values: list[int]) -> list[int]:
        return [sum(values[max(0, end - self.smoothing) : end]) for end in range(1, len(values) + 1)]


def timeline(report: IssueReport, issues: Sequence[Issue]) -> Timeline:
    """The first few issues each on their own, and the rest as one."""
    days = report.window.days
    step = 1 if len(days) <= _DAYS_DRAWN_SINGLY else 7 * (1 + len(days) // (7 * _DAYS_DRAWN_SINGLY))

    def series(intent: str | None, members: Sequence[Issue]) -> Series:
        starts = range(0, len(days), step)
        return Series(
            intent,
            [sum(sum(issue.daily_negative[at : at + step]) for issue in members) for at in starts],
            [sum(sum(issue.daily_sample[at : at + step]) for issue in members) for at in starts],
        )

    lines = [series(issue.intent, [issue]) for issue in issues[:MOST_SERIES]]
    if rest := issues[MOST_SERIES:]:
        lines.append(series(None, rest))
    return Timeline(days[::step], step, lines)


def marks(
    report: IssueReport, releases: Sequence[Release], intent: str | None = None
) -> dict[date, list[str]]:
    """What happened on which day: changes of the agent, and the fixes of one intent or of all."""
    events: dict[date, list[str]] = defaultdict(list)
    for fix in report.fixes:
        if report.from_ <= fix.fixed_on <= report.to and intent in (None, fix.intent):
            events[fix.fixed_on].append(f"{fix.intent} marked as fixed")
    for release in releases:
        events[release.day].append(str(release))
    return dict(sorted(events.items()))
