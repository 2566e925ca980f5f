import random
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from evalcore import Window
from evalcore.errors import InputError

# Summer time that begins at midnight, that is half an hour, and offsets at both ends of the scale.
ZONES = [
    "Europe/Amsterdam",
    "America/Santiago",
    "America/Havana",
    "Australia/Lord_Howe",
    "Pacific/Kiritimati",
]


@pytest.mark.parametrize("zone", [*map(ZoneInfo, ZONES)], ids=str)
def test_each_stretch_is_exactly_one_calendar_day(zone):
    window = Window(date(2026, 1, 1), date(2026, 12, 31))
    for day, (start, end) in zip(window.days, pairwise(window.day_starts(zone)), strict=True):
        assert start.astimezone(zone).date() == (end - timedelta.resolution).astimezone(zone).date() == day


@pytest.mark.parametrize("zone", [*map(ZoneInfo, ZONES)], ids=str)
def test_the_previous_window_is_as_long_and_stops_at_this_time_of_day(zone):
    chance = random.Random(3)
    for _ in range(300):
        now = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=chance.randrange(365 * 1440))
        local, days = now.astimezone(zone), chance.choice([1, 7, 30, 90])
        window = Window.ending(local.date(), days)
        start, end = (bound.astimezone(zone) for bound in window.previous_bounds(now, zone))
        assert start.date() == local.date() - timedelta(2 * days - 1)
        assert (end.date(), end.time()) == (local.date() - timedelta(days), local.time())
        assert window.previous_bounds(now + timedelta(2), zone)[1] == window.day_starts(zone)[0]


def test_seven_days_are_today_and_the_six_before():
    assert Window.ending(date(2026, 3, 3), 7) == Window(date(2026, 2, 25), date(2026, 3, 3))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Window(date(2026, 2, 2), date(2026, 2, 1)),
        lambda: Window(date.min, date.max),
        lambda: Window.ending(date(2026, 2, 1), 0),
        lambda: Window.ending(date(2026, 2, 1), 10**12),
        lambda: Window.ending(date.min, 30),
    ],
)
def test_an_impossible_window_is_refused(make):
    with pytest.raises(InputError):
        make()
