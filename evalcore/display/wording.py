"""Figures, dates and long text as a person reads them, for the pages, the report and the commands."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

# Every command imports this module, also for --help.
if TYPE_CHECKING:
    from collections.abc import Iterable
    from datetime import date, datetime
    from zoneinfo import ZoneInfo

    from evalcore.models.issues import Figures
    from evalcore.models.window import Window

# With fewer ratings than this, the interval of any rate is over 70 points wide.
FEWEST_FOR_A_RATE = 4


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
