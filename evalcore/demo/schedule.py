"""Lays the demo's conversations on the calendar.

Shifting them by whole days would move the quiet weekends onto weekdays. So each conversation belongs to a
span of days, counted back from today, and is spread over that span's real office hours. The spans end where
a release or the 7-day or 30-day window does, so that these always hold the same conversations.
"""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import accumulate, pairwise
from zoneinfo import ZoneInfo

from evalcore.demo import story

CONVERSATIONS_A_DAY = 36

_EDGES = sorted({story.DAYS, story.FIXED_DAYS_AGO + 1, 30, story.RISING_DAYS_AGO + 1, 7, 0}, reverse=True)
_SPANS = [range(older - 1, newer - 1, -1) for older, newer in pairwise(_EDGES)]
_BY_WEEKDAY = (1.15, 1.1, 1.0, 1.05, 0.8, 0.12, 0.15)
_BY_HOUR = dict(enumerate((2, 6, 10, 10, 9, 5, 8, 9, 8, 6, 3, 1, 1, 1), start=7))
_HOUR = timedelta(hours=1)


def ages() -> list[int]:
    """For each conversation, oldest first, the number of days ago that its span began."""
    return [span[0] for span in _SPANS for _ in range(len(span) * CONVERSATIONS_A_DAY)]


def endings(now: datetime, zone: ZoneInfo) -> list[datetime]:
    """When each conversation ends, oldest first. The last ends now, so the logs reach today even at night."""
    now = now.astimezone(UTC)
    moments = [moment for span in _SPANS for moment in _spread(span, now, zone)]
    return [*moments[:-1], now]


def _spread(span: range, now: datetime, zone: ZoneInfo) -> Iterator[datetime]:
    today = now.astimezone(zone).date()
    hours = [
        (start, min(_HOUR, now - start), _BY_WEEKDAY[day.weekday()] * bustle)
        for day in (today - timedelta(days=ago) for ago in span)
        for hour, bustle in _BY_HOUR.items()
        if (start := datetime.combine(day, time(hour), zone).astimezone(UTC)) < now
    ]
    totals = [0.0, *accumulate(length / _HOUR * bustle for _, length, bustle in hours)]
    count = len(span) * CONVERSATIONS_A_DAY
    for number in range(count):
        # The golden ratio gives uneven gaps that are the same every time.
        position = (number + number * 0.618034 % 1) / count * totals[-1]
        slot = bisect_right(totals, position) - 1
        start, length, _ = hours[slot]
        yield start + length * ((position - totals[slot]) / (totals[slot + 1] - totals[slot]))
