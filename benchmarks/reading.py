"""Everything that reads the logs, through the Python API."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.bench import ABSENT, Bench, Row, made_id
from evalcore import Selection, Workspace
from evalcore.errors import StoreUnavailableError

Operations = dict[str, tuple[float | None, Callable[[Workspace], object]]]
QUICK = 1 / 15


def rows(bench: Bench) -> Iterator[Row]:
    operations = _operations(bench)
    yield from _timed(bench, "direct", bench.direct, operations)
    yield from _timed(bench, "one organisation", bench.direct | {"org_id": made_id("org", 0)}, operations)


def supabase_rows(bench: Bench) -> Iterator[Row]:
    yield from _timed(bench, "Supabase API", bench.supabase, _operations(bench))


def bare_rows(bench: Bench) -> Iterator[Row]:
    operations: Operations = {what: (None, use) for what, (_, use) in _operations(bench).items()}
    ways = {"no indexes": {}, "no indexes, one organisation": {"org_id": made_id("org", 0)}}
    with bench.traffic.without_indexes():
        for how, settings in ways.items():
            yield from _timed(bench, how, bench.direct | settings, operations)


def distant_rows(bench: Bench) -> Iterator[Row]:
    operations = _operations(bench)
    chosen = (
        "Search: rare word",
        "Issues: 30 days",
        "Open a call",
        "Thumbs-down of an intent",
        "Documents: 30 days",
    )
    with bench.relay() as relay:
        yield from _timed(
            bench, "50 ms away", {"database_url": relay.url}, {w: (None, operations[w][1]) for w in chosen}
        )


def _timed(bench: Bench, how: str, settings: dict[str, Any], operations: Operations) -> Iterator[Row]:
    app = bench.connect(settings)
    for what, (target, use) in operations.items():
        try:
            seconds, note = bench.operation(app, use)
        except StoreUnavailableError as error:
            seconds, note = math.inf, f"FAILED: {error}"
        yield Row(what, how, seconds, bench.scan, target, note)


def _operations(bench: Bench) -> Operations:
    """Each with its target in scans."""
    month, year = bench.window(30), bench.window(365)
    app = bench.connect(bench.direct | {"org_id": made_id("org", 0)})
    report, cursor = app.issues(month), app.search("you", limit=1000).next
    rated = [rating for rating in app.thumbs_down("intent_0", year) if rating.call_id]
    call, feedback, conversation = (
        rated[0].call_id,
        [r.id for r in rated[:200]],
        app.turn(call=rated[0].call_id),
    )
    exported = Selection(bench.window(bench.traffic.days_of(100_000)))
    return {
        "Search: common word": (QUICK, lambda app: app.search("you")),
        "Search: less common word": (QUICK, lambda app: app.search("vacation")),
        "Search: rare word": (QUICK, lambda app: app.search("belgie")),
        "Search: absent word": (QUICK, lambda app: app.search(ABSENT)),
        "Search: several words": (QUICK, lambda app: app.search("how many days left")),
        "Search: page 21": (QUICK, lambda app: app.search("you", after=cursor)),
        "Search: with intent and window": (
            QUICK,
            lambda app: app.search("card", intent="intent_3", window=month),
        ),
        "Search: with the rarest intent": (QUICK, lambda app: app.search("card", intent="intent_23")),
        "Search: a conversation's id": (QUICK, lambda app: app.search(conversation.conversation_id or "")),
        "Search: two letters, absent": (1.5, lambda app: app.search("zq")),
        "Search: in replies, common": (1.5, lambda app: app.search("een collega", place="reply")),
        "Search: in replies, absent": (1.5, lambda app: app.search(ABSENT, place="reply")),
        "Issues: 30 days": (1 / 4, lambda app: app.issues(month)),
        "Issues: 365 days": (1.5, lambda app: app.issues(year)),
        "Open a call": (1 / 25, lambda app: app.turn(call=call)),
        "Open 200 ratings": (None, lambda app: app.turns(feedback=feedback)),
        "Thumbs-down of an intent": (None, lambda app: app.thumbs_down("intent_0", month)),
        "Themes of an intent": (None, lambda app: app.themes("intent_0", month)),
        "Documents: 30 days": (None, lambda app: app.retrieval("intent_0", month)),
        "Documents: 365 days": (None, lambda app: app.retrieval("intent_0", year)),
        "Release marks: 30 days": (None, lambda app: app.releases(report)),
        "Choices for the pickers": (None, lambda app: app.status(choices=True)),
        "Find a person's copies": (None, lambda app: app.copies(person="Person 7")),
        "Check the database": (None, lambda app: app.check_database()),
        "Export 100,000 calls": (None, lambda app: app.export("calls", bench.folder / "calls.csv", exported)),
        "Export their feedback": (
            None,
            lambda app: app.export("feedback", bench.folder / "rated.csv", exported),
        ),
    }
