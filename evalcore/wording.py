"""Figures, dates and long text as a person reads them, for the pages, the report and the commands."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

# Every command imports this module, also for --help.
if TYPE_CHECKING:
    from collections.abc import Iterable
    from datetime import date, datetime
    from zoneinfo import ZoneInfo

    from evalcore.causes import FixOutcome
    from evalcore.issues import Figures, IssueReport
    from evalcore.window import Window

# Below this many ratings, one more or less moves a rate by twenty points or more.
FEWEST_FOR_A_RATE = 5


def number(value: float) -> str:
    return f"{value:,.0f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(rate: float | None) -> str:
    if rate is None:
        return "–"
    # A rate that is not nothing, or not everything, is never rounded to look so.
    if 0 < rate < 0.001 or 0.999 < rate < 1:
        return "<0.1%" if rate < 0.5 else ">99.9%"
    return f"{rate:.1%}" if 0 < rate < 0.1 or 0.99 < rate < 1 else f"{rate:.0%}"


def rate(negative: int, sample: int) -> str:
    """Every thumbs-down rate that a person reads goes through here."""
    if sample < FEWEST_FOR_A_RATE:
        return "too few" if sample else "–"
    return percent(negative / sample)


def rate_of(negative: int, sample: int) -> str:
    """A rate with what it is taken over: "12% of 80", or "too few (1 of 2)"."""
    if sample < FEWEST_FOR_A_RATE:
        return f"too few ({negative:,} of {sample})" if sample else "–"
    return f"{rate(negative, sample)} of {sample:,}"


def likely(figures: Figures) -> str:
    """The interval, or nothing where there are too few for a rate."""
    if figures.interval is None or figures.sample < FEWEST_FOR_A_RATE:
        return ""
    return f"{percent(figures.interval[0])} to {percent(figures.interval[1])}"


def sample(figures: Figures, report: IssueReport | FixOutcome) -> str:
    return counted(figures.sample, "rating" if report.basis == "rated" else "call")


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def moment(value: datetime | None, zone: ZoneInfo) -> str:
    return "" if value is None else f"{day(local := value.astimezone(zone))}, {local:%H:%M}"


def period(window: Window) -> str:
    return day(window.first) if window.length == 1 else f"{day(window.first)} to {day(window.last)}"


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def shortened(text: str | None, length: int = 160) -> str:
    """One line of at most `length` characters, which ends in … if anything was left out."""
    line = " ".join((text or "").split(maxsplit=length)[:length])
    return line if len(line) <= length else line[: length - 1] + "…"


def short_names(names: Iterable[str], length: int) -> dict[str, str]:
    """Each name in at most `length` characters. Names that begin alike lose their middle instead of their end."""
    short = {name: shortened(name, length) for name in names}
    head = length // 3
    room = length - head - 1
    # If their ends are alike too, the part that is kept moves forward until it tells them apart.
    for from_end in range(room, max(map(len, short), default=0), room // 2):
        uses = Counter(short.values())
        for name, cut in short.items():
            if uses[cut] > 1 and len(name) > head + from_end:
                short[name] = f"{cut[:head]}…{shortened(name[-from_end:], room)}"
    return short


def rate_rule(report: IssueReport) -> str:
    if report.basis == "rated":
        return "The rate is thumbs-down ÷ rated replies. A message counts once, by its newest rating."
    return "No thumbs-up is recorded, so the rate is thumbs-down ÷ calls. A message counts once, by its newest rating."


def headline(report: IssueReport) -> str:
    """What goes wrong most, and whether anything is getting worse."""
    if not report.total.negative:
        return "No reply got a thumbs-down in this window."
    top, rising = report.intents[0], [issue for issue in report.intents if issue.rising]
    most = f"“{shortened(top.intent, 60)}” draws the most thumbs-down: {top.negative:,} of {report.total.negative:,}."
    if not report.previous.sample:
        return f"{most} The window before has nothing to compare with."
    if not rising:
        return f"{most} No intent is clearly getting worse."
    first = rising[0]
    whose = "Its rate" if first is top else f"The rate of “{shortened(first.intent, 60)}”"
    more = f" So did {counted(len(rising) - 1, 'other intent')}." if len(rising) > 1 else ""
    return f"{most} {whose} rose from {percent(first.previous.rate)} to {percent(first.rate)}.{more}"


def fix_result(outcome: FixOutcome, report: IssueReport) -> str:
    if not (outcome.before.sample and outcome.after.sample):
        return "There are no ratings on both sides of this fix yet."
    before, after = (f"{percent(f.rate)} of {sample(f, report)}" for f in (outcome.before, outcome.after))
    change = f"from {before} to {after}"
    return f"The live rate fell {change}." if outcome.fell else f"The live rate went {change}: no clear fall."
