"""What a tab shows, read in one go."""

from dataclasses import dataclass
from urllib.parse import urlsplit

_READ = """() => {
    const all = (selector) => [...document.querySelectorAll(`[data-testid=stMain] :is(${selector})`)];
    const text = (selector) => all(selector)[0]?.textContent ?? null;
    return {
        title: text("h1"),
        entry: navigation.currentEntry.index,
        fields: Object.fromEntries(all("input[aria-label]").map((field) => [field.ariaLabel, field.value])),
        pressed: all("[data-variant=segmented_control][data-selected]").map((button) => button.innerText.trim()),
        rows: all(".ec-entry [data-pick]").map((row) => row.dataset.pick),
        marked: all(".ec-entry.ec-open [data-pick]")[0]?.dataset.pick ?? null,
        issues: Object.fromEntries(all(".ec-issues [data-pick]").map((row) => [row.dataset.pick, +row.cells[1].innerText])),
        theme: text(".ec-theme.ec-open .ec-title"),
        question: text(".ec-user.ec-main .ec-prose"),
        replies: Object.fromEntries(all(".ec-reply[aria-label]").map((card) => [card.ariaLabel, card.querySelector(".ec-prose")?.textContent])),
        empty: text(".ec-empty"),
        note: text(".ec-note"),
        problem: text(".ec-problem"),
    };
}"""


@dataclass
class Screen:
    page: str
    address: dict
    title: str
    entry: int
    """Its place in the tab's history."""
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
