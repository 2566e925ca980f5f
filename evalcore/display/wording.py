"""Figures, dates and long text as a person reads them, for the pages, the report and the commands."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

# Every command imports this module, also for --help.
if TYPE_CHECKING:
    from collections.abc import Iterable
    from datetime import date, datetime
    from zoneinfo import ZoneInfo

    from evalcore.models.causes import FixOutcome
    from evalcore.models.issues import Figures, Fix, Issue, IssueReport, Undated
    from evalcore.models.window import Window

# With fewer ratings than this, the interval of any rate is over 70 points wide.
FEWEST_FOR_A_RATE = 4
UNITS = {"rated": "rating", "calls": "call"}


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


def share(count: int, total: int, noun: str) -> str:
    """A rate within a sentence: "12% of 80 ratings", or with too few "1 of 2 ratings"."""
    return f"{percent(count / total) if total >= FEWEST_FOR_A_RATE else count} of {counted(total, noun)}"


def likely(figures: Figures) -> str:
    """The interval, or nothing where there are too few for a rate."""
    if figures.interval is None or figures.sample < FEWEST_FOR_A_RATE:
        return ""
    return f"{percent(figures.interval[0])} to {percent(figures.interval[1])}"


def sample(figures: Figures, report: IssueReport) -> str:
    return counted(figures.sample, UNITS[report.basis])


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def date_and_time(value: datetime | None, zone: ZoneInfo) -> str:
    return "" if value is None else f"{day(local := value.astimezone(zone))}, {local:%H:%M}"


def period(window: Window) -> str:
    return day(window.first) if window.length == 1 else f"{day(window.first)} to {day(window.last)}"


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def shortened(text: str | None, length: int = 160) -> str:
    """One line of at most `length` characters, which ends in … if anything was left out."""
    line = " ".join((text or "").split(maxsplit=length)[:length])
    return line if len(line) <= length else line[: length - 1] + "…"


def name_for(question: str) -> str:
    """The name of a case that nobody has named."""
    return shortened(question, 80)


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


def left_out(undated: Undated) -> str:
    kinds = [counted(n, noun) for n, noun in ((undated.calls, "call"), (undated.ratings, "rating")) if n]
    return f"Left out, for a time that is empty, impossible or yet to come: {' and '.join(kinds)}."


def rate_rule(report: IssueReport) -> str:
    once = "A message counts once for each person, by their newest rating."
    if report.basis == "rated":
        return f"The rate is thumbs-down ÷ ratings. {once}"
    return f"No thumbs-up is recorded, so the rate is thumbs-down ÷ calls. {once}"


def list_rules(report: IssueReport) -> str:
    return (
        f"{rate_rule(report)} “Before” is the {counted(report.window.length, 'day')} before this window. "
        "“Rising” means that the rate went up by more than chance explains."
    )


def partial_before(report: IssueReport) -> str:
    """Says so if the logs begin within the previous window."""
    if report.logs_begin is None or report.logs_begin >= report.from_:
        return ""
    covered = f"{(report.from_ - report.logs_begin).days:,} of its {report.window.length:,} days"
    return f"The window before is partial: the logs begin on {day(report.logs_begin)}, and cover {covered}."


def was(value: str, report: IssueReport) -> str:
    """A figure of the previous window, or nothing if that window holds nothing."""
    if not (report.previous.calls or report.previous.sample):
        return ""
    return f"was {value} (partial)" if partial_before(report) else f"was {value}"


def headline(report: IssueReport) -> str:
    """What goes wrong most, and whether anything is getting worse."""
    if not report.total.negative + report.total.positive:
        return "Nothing was rated in this window."
    if not report.total.negative:
        return "No reply got a thumbs-down in this window."
    names = short_names((issue.intent for issue in report.intents), 60)
    top, rising = report.intents[0], [issue for issue in report.intents if issue.rising]
    most = f"draws the most thumbs-down: {top.negative:,}"
    if tied := sum(issue.negative == top.negative for issue in report.intents[1:]):
        most = f"and {counted(tied, 'other intent')} draw the most thumbs-down: {top.negative:,} each,"
    if not report.previous.sample:
        trend = "The window before has nothing to compare with."
    elif not rising:
        trend = "No intent is clearly getting worse."
    else:
        first = rising[0]
        whose = "Its rate" if first is top and not tied else f"The rate of “{names[first.intent]}”"
        more = f" So did {counted(len(rising) - 1, 'other intent')}." if len(rising) > 1 else ""
        trend = f"{whose} rose from {_briefly(first.previous)} to {_briefly(first)}.{more}"
    return (
        f"“{names[top.intent]}” {most} of {report.total.negative:,}. {trend} {partial_before(report)}".strip()
    )


def issue_summary(issue: Issue, report: IssueReport) -> str:
    said = f"{issue.negative:,} thumbs-down of {sample(issue, report)}: "
    if issue.sample < FEWEST_FOR_A_RATE:
        said += "too few for a rate"
    else:
        said += percent(issue.rate)
        if issue.previous.sample:
            said += f", {'rising from' if issue.rising else 'against'} {_briefly(issue.previous)} before"
    calls = f" {counted(issue.calls, 'call')}." if report.basis == "rated" else ""
    return f"{said}.{calls} {partial_before(report)}".strip()


def fix_scope(fix: Fix) -> str:
    return f" for organisation {fix.org_id}" if fix.org_id else ""


def fix_result(outcome: FixOutcome) -> str:
    old, new, unit = outcome.before, outcome.after, UNITS[outcome.basis]
    if old.rate is None or new.rate is None:
        return f"There are no {unit}s on both sides of this fix yet."
    change = f"from {share(old.negative, old.sample, unit)} to {share(new.negative, new.sample, unit)}"
    if outcome.fell or outcome.rose:
        return f"The live rate {'fell' if outcome.fell else 'rose'} {change}."
    if min(old.sample, new.sample) < FEWEST_FOR_A_RATE:
        return f"The live rate went {change}: too few to tell."
    if new.rate > old.rate:
        return f"The live rate went up {change}, which may be chance."
    return f"The live rate went {change}: no clear fall."


def _briefly(figures: Figures) -> str:
    enough = figures.sample >= FEWEST_FOR_A_RATE
    return percent(figures.rate) if enough else f"{figures.negative} of {figures.sample}"
