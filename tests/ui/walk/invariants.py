"""What holds after every step: the address, the pickers and the rows agree with each other and the database."""

import re

TITLES = {
    "overview": "Overview",
    "issues": "Issues",
    "calls": "Call logs",
    "cases": "Test cases",
    "compare": "Compare",
    "review": "Review",
    "connection": "Connection",
}
VIEWS = {"thumbs": "Thumbs-down", "trend": "Trend and fixes", "documents": "Documents"}
PAGE_SIZE = 50


def check(screen, world):
    assert screen.title == TITLES[screen.page]
    assert screen.problem is None
    if screen.page == "connection":
        return
    assert screen.fields["Organisation"] == screen.address.get("org", "All organisations")
    checks = {"overview": overview, "issues": issues, "calls": calls, "cases": cases}
    checks.get(screen.page, run)(screen, world)


def overview(screen, world):
    window(screen)
    true = world.thumbs_down(screen.address)
    assert not (true and screen.empty)
    for intent in {*true.values(), *screen.issues}:
        counted(screen.issues.get(intent, 0), {id for id in true if true[id] == intent}, world)


def issues(screen, world):
    window(screen)
    intent, count = re.fullmatch(r"(.*) \((\d+)\)", screen.fields["Intent"]).groups()
    assert intent == screen.address.get("intent", intent)
    true = set(world.thumbs_down(screen.address | {"intent": intent}))
    counted(int(count), true, world)
    view = screen.address.get("view", "thumbs")
    if true:
        assert VIEWS[view] in screen.pressed
    if view != "thumbs":
        return
    if screen.theme in (None, "All themes"):
        assert "theme" not in screen.address or "gone" in screen.note
        listed(screen, true, true - world.recent)
    else:
        listed(screen, true, true & {screen.address["theme"]})
    opened(screen, world)


def calls(screen, world):
    window(screen)
    assert screen.fields["Intent"].removesuffix(" #2") == screen.address.get("intent", "All intents")
    assert screen.fields["Search"] == screen.address.get("q", "")
    true = world.calls(screen.address)
    listed(screen, true, true - world.recent)
    opened(screen, world)


def cases(screen, world):
    suite = screen.address.get("suite")
    size = len(world.cases(screen.address | {"q": None}))
    assert screen.fields["Suite"] == (f"{suite} ({size})" if suite else "All test cases")
    assert screen.fields["Search"] == screen.address.get("q", "")
    true = world.cases(screen.address)
    listed(screen, true, true)
    opened(screen, world)


def run(screen, world):
    """Compare and Review."""
    true = world.runs(screen.address.get("org"))
    if not true:
        assert screen.empty and not screen.replies
        return
    id = screen.address["run"]
    assert id in true
    [label] = world.column("select label from evalcore.runs where id = %s", id)
    assert ("Nightly" in screen.fields["Run"]) == (label == "Nightly")
    replies = world.replies(id)
    if screen.page == "review":
        assert not screen.replies or set(screen.replies.values()) & set(replies.values())
        return
    assert screen.empty is None
    if len(replies) > 1 and "show" not in screen.address:
        assert len(screen.rows) == PAGE_SIZE or set(replies) <= set(screen.rows)
    item = screen.address.get("open") or screen.marked or next(iter(replies))
    assert screen.marked in (item, None)
    assert screen.replies["Current"] == replies.get(item)
    assert item not in replies or replies[item].endswith(screen.question)


def window(screen):
    days = screen.address.get("days", "all")
    assert (
        "Dates" if "from" in screen.address else "All time" if days == "all" else f"{days} days"
    ) in screen.pressed


def counted(shown, true, world):
    assert len(true - world.recent) <= shown <= len(true)


def listed(screen, true, due):
    """Only `true` rows, once each, and all that are `due` if one page holds them."""
    assert len(screen.rows) == len(set(screen.rows)) and set(screen.rows) <= true
    assert not true or (screen.rows and not screen.empty)
    if len(screen.rows) < PAGE_SIZE and not {"page", "after"} & set(screen.address):
        assert due <= set(screen.rows)


def opened(screen, world):
    if id := screen.address.get("open") or screen.marked:
        assert screen.marked == (id if id in screen.rows else None)
        assert screen.question == world.question(id)
