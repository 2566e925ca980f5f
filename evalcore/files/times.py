"""Timestamps, as PostgreSQL and an English or Dutch Excel write them.

Not by dateutil, which fills in a missing day, swaps day and month to make a date fit, and reads GMT+01 as -01.
"""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from evalcore.files.source import CellError, ChoiceError, quoted

DateOrder = Literal["day-first", "month-first"]

_MONTH_NAMES = (
    "jan/january/januari feb/february/februari mar/march/mrt/maart apr/april may/mei jun/june/juni jul/july/juli "
    "aug/august/augustus sep/sept/september oct/october/okt/oktober nov/november dec/december"
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split(), 1) for name in names.split("/")}
_TIMESTAMP = re.compile(
    r"""(?:[a-z]+,?\s+(?=\S+\s+\S+\s+\d{4}\b))??              # a weekday
    (?P<a>\d{1,4}|[a-z]{3,9})[-/.\s]+(?P<b>\d{1,2}|[a-z]{3,9})[-/.,\s]+(?P<c>\d{4}|\d{1,2})
    (?:(?:t|,?\s+)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?
    \s*(?P<half>[ap]m)?\s*(?P<utc>z|utc|gmt)?(?P<offset>[-+]\d\d(?::?\d\d)?)?)?""",
    re.VERBOSE,
)
_EXCEL_DAYS = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")
_UNIX = re.compile(r"(1\d{9})(?:\.?(\d{3}))?")


def date_order(texts: Iterable[str]) -> DateOrder | None:
    """The order of the first date that reads only one way, such as 25/03/2026."""
    for text in texts:
        found = _TIMESTAMP.fullmatch(text.strip().lower())
        if found and len(found["a"]) <= 2 and (found["a"] + found["b"]).isdecimal():
            if int(found["a"]) > 12:
                return "day-first"
            if int(found["b"]) > 12:
                return "month-first"
    return None


def timestamp(text: str, zone: tzinfo, order: Callable[[], DateOrder | None]) -> datetime:
    """Read a time; one that states no zone is in `zone`. `order` is asked only for a date such as 01/02/2026."""
    try:
        value = _parse(text.strip(), order)
    except ValueError as error:
        raise CellError(
            f"{quoted(text)} is not a date and time"
            + (f" when read {order()}." if date_order([text]) else "."),
            "Write it as 2026-03-25 14:30:00, or use the file as it was exported.",
        ) from error
    if not 1970 <= value.year < 9000:
        raise CellError(
            f"{quoted(text)} is not between the years 1970 and 9000.", "Correct it or remove the row."
        )
    return value if value.tzinfo else value.replace(tzinfo=zone)


def _parse(text: str, order: Callable[[], DateOrder | None]) -> datetime:
    if text[4:5] == text[7:8] == "-" and text[:4].isdecimal():
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # An hour of one digit, for instance.
    if _EXCEL_DAYS.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86_400, 3)
        return datetime.fromisoformat("1899-12-30") + timedelta(seconds=seconds)
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC) + timedelta(milliseconds=int(unix[2] or 0))
    found = _TIMESTAMP.fullmatch(text.lower())
    if not found:
        raise ValueError(text)
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    clock = f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}.{found['fraction'] or 0}"
    offset = found["offset"] or ("Z" if found["utc"] else "")
    return datetime.fromisoformat(f"{_date(text, *found.group('a', 'b', 'c'), order=order)}T{clock}{offset}")


def _date(text: str, *parts: str, order: Callable[[], DateOrder | None]) -> str:
    first, second, year = parts
    if first.isdecimal() and len(first) == 4:
        year, month, day = parts
    elif first in _MONTHS:
        month, day = first, second
    elif second in _MONTHS or int(first) == int(second) or order() == "day-first":
        day, month = first, second
    elif order() == "month-first":
        month, day = first, second
    else:
        raise ChoiceError(
            f"{quoted(text)} could be read two ways, and no other date in the file settles it.",
            "Choose whether the day or the month comes first.",
            "dates",
        )
    return f"{'20' if len(year) == 2 else ''}{year}-{int(_MONTHS.get(month, month)):02}-{int(day):02}"
