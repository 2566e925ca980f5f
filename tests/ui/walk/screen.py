"""What a tab shows, read in one go."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

_READ = Path(__file__).with_name("screen.js").read_text(encoding="utf-8")


@dataclass
class Screen:
    page: str
    address: dict
    title: str
    entry: str
    """Its key in the tab's history."""
    entry_before: str | None
    fields: dict
    pressed: list
    rows: list
    marked: str | None
    issues: dict
    theme: str | None
    question: str | None
    replies: dict
    empty: str | None
    note: str | None
    problem: str | None


def read(user):
    page = urlsplit(user.page.url).path.strip("/") or "overview"
    return Screen(page, user.params, **user.page.evaluate(_READ))
