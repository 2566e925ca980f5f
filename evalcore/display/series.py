"""An issue report as series over time, for the charts of the pages and of the report."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple

from evalcore.display import sentences
from evalcore.models.causes import Release
from evalcore.models.issues import Fix, Issue, IssueReport
from evalcore.models.window import Window

MOST_SERIES = 5
_MOST_STEPS = 120
# From this many ratings a day, a short window's daily rate needs no smoothing.
_ENOUGH_A_DAY = 100
# As many labels as fit side by side on a phone.
_MOST_LABELS = 16


class Series(NamedTuple):
    intent: str | None
    """None for the remaining intents together."""
    negative: list[int]
    sample: list[int]


class Timeline(NamedTuple):
    spans: list[Window]
    """The days behind each value."""
    step: int
    smoothing: int
    """Over how many steps a rate is taken: one day's few ratings would show mostly chance."""
    series: list[Series]

    @property
    def caption(self) -> str:
        if self.step == 1:
            return "per day"
        last = self.spans[-1].length
        return f"per {self.step} days" + (f"; the last has only {last}" if last < self.step else "")

    def running(self) -> "Timeline":
        """Each step together with those just before it."""
        pools = [slice(max(0, end - self.smoothing), end) for end in range(1, len(self.spans) + 1)]
        return self._replace(
            spans=[Window(self.spans[pool][0].first, self.spans[pool][-1].last) for pool in pools],
            series=[
                Series(intent, [sum(negative[pool]) for pool in pools], [sum(sample[pool]) for pool in pools])
                for intent, negative, sample in self.series
            ],
        )


class Mark(NamedTuple):
    day: date
    kind: Literal["fix", "release"]
    text: str


def timeline(report: IssueReport, issues: Sequence[Issue]) -> Timeline:
    """The first few issues that have thumbs-down each on their own, and all the others as one."""
    days = report.window.days
    step = 1 if len(days) <= _MOST_STEPS else 7 * (1 + len(days) // (7 * _MOST_STEPS))
    steps = [slice(at, at + step) for at in range(0, len(days), step)]

    def series(intent: str | None, members: Sequence[Issue]) -> Series:
        return Series(
            intent,
            [sum(sum(issue.daily_negative[within]) for issue in members) for within in steps],
            [sum(sum(issue.daily_sample[within]) for issue in members) for within in steps],
        )

    lines = [series(issue.intent, [issue]) for issue in issues[:MOST_SERIES] if issue.negative]
    if rest := issues[len(lines) :]:
        lines.append(series(None, rest))
    spans = [Window(days[within][0], days[within][-1]) for within in steps]
    return Timeline(spans, step, _smoothing(report) if step == 1 else 1, lines)


def _smoothing(report: IssueReport) -> int:
    days = report.window.length
    if days >= 14:
        return 7 if days < 60 else 14
    return 3 if days > 3 and report.total.sample < _ENOUGH_A_DAY * days else 1


def fixes_within(report: IssueReport, issues: Sequence[Issue]) -> list[Fix]:
    intents = {issue.intent for issue in issues}
    return [
        fix for fix in report.fixes if fix.intent in intents and report.from_ <= fix.fixed_on <= report.to
    ]


def marks(report: IssueReport, issues: Sequence[Issue], releases: Sequence[Release]) -> list[list[Mark]]:
    """The issues' fixes and the changes of the agent. Those on near days form one group, to share a label."""
    found = [Mark(release.day, "release", str(release)) for release in releases]
    for fix in fixes_within(report, issues):
        found.append(Mark(fix.fixed_on, "fix", f"{fix.intent} marked as fixed{sentences.fix_scope(fix)}"))
    groups: list[list[Mark]] = []
    for mark in sorted(found):
        if groups and (mark.day - groups[-1][0].day).days < report.window.length / _MOST_LABELS:
            groups[-1].append(mark)
        else:
            groups.append([mark])
    return groups
