"""A window: whole calendar days in one time zone, both ends included."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from evalcore.errors import InputError

MAX_DAYS = 20_000


@dataclass(frozen=True)
class Window:
    first: date
    last: date

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise InputError(
                f"The window ends on {self.last}, before it begins on {self.first}.", "Swap the two dates."
            )
        if self.length > MAX_DAYS or not 1900 <= self.first.year <= self.last.year <= 2200:
            raise InputError(
                f"The window from {self.first} to {self.last} is out of range.",
                f"Choose at most {MAX_DAYS:,} days, between the years 1900 and 2200.",
            )

    @classmethod
    def ending(cls, last: date, days: int) -> "Window":
        if not 1 <= days <= MAX_DAYS:
            raise InputError(f"A window cannot have {days} days.", f"Choose from 1 to {MAX_DAYS:,}.")
        return cls(date.fromordinal(max(1, last.toordinal() - days + 1)), last)

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(n) for n in range(self.length)]

    def day_starts(self, zone: ZoneInfo) -> list[datetime]:
        """When each day begins, and last when the window ends."""
        return [_timestamp(self.first + timedelta(n), time(), zone) for n in range(self.length + 1)]

    def previous_bounds(self, now: datetime, zone: ZoneInfo) -> tuple[datetime, datetime]:
        """The window before. If this one ends today, that one ends at the same time of day."""
        start, local = _timestamp(self.first, time(), zone), now.astimezone(zone)
        end = start
        if self.first <= local.date() <= self.last:
            end = min(start, _timestamp(local.date() - timedelta(self.length), local.time(), zone))
        return _timestamp(self.first - timedelta(self.length), time(), zone), end


def span(window: Window | None, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """When a window begins and ends. No window is all the times that a log can really have."""
    if window is None:
        return datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
    return _timestamp(window.first, time(), zone), _timestamp(window.last + timedelta(1), time(), zone)


def _timestamp(day: date, clock: time, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, clock, zone).astimezone(UTC)
