"""The pages in Chromium, from a click to the finished paint."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.bench import ABSENT, DISTANT, SECOND, Bench, Row
from benchmarks.replay import agent_server
from evalcore import Workspace

CLICK, NEXT_PAIR = 0.5, 0.2
_ROUNDS = 3
_REVIEWED = 200


def rows(bench: Bench) -> Iterator[Row]:
    with (
        sync_playwright() as playwright,
        import_module("tests.parts.browser").launch_chromium(playwright) as browser,
        agent_server() as agent,
    ):
        for what, target in (("first start", 20), ("later start", 5)):
            yield from _start(bench, browser, {}, f"Demo, {what}", target)
        app = bench.connect(bench.direct | {"agent": f"{agent}/0"})
        environment = app.settings.as_environment()
        yield from _start(bench, browser, environment, "Start", 5)

        app.add_cases(calls=[call.id for call in app.search(limit=_REVIEWED).calls], suite="reviewed")
        for how, delay in (("page", 0), ("page, 50 ms away", DISTANT)):
            with (
                bench.relay(delay) as relay,
                _visit(bench, browser, environment | {"EVALCORE_DATABASE_URL": relay.url}) as (server, user),
            ):
                yield from _clicks(user, relay, how, partial(_new_run, app))
                megabytes = psutil.Process(server.process.pid).memory_info().rss / 1e6
                yield Row("The app's memory after all of these", how, 0, SECOND, note=f"{megabytes:.0f} MB")


@contextmanager
def _visit(bench: Bench, browser: Any, environment: dict[str, str]) -> Iterator[tuple[Any, Any]]:
    with (
        import_module("tests.parts.app").running_app(environment, cwd=bench.folder) as server,
        import_module("tests.parts.visitor").visiting(browser, server.url) as user,
    ):
        yield server, user


def _start(
    bench: Bench, browser: Any, environment: dict[str, str], what: str, target: float
) -> Iterator[Row]:
    started = time.perf_counter()
    with _visit(bench, browser, environment) as (_, user):
        yield Row(f"{what}, to the first HTTP answer", "page", time.perf_counter() - started, SECOND, 1.5)
        user.page.goto(user.url)
        user.page.locator(".barlayer .point").first.wait_for(timeout=60_000)
        yield Row(f"{what}, to the first chart", "page", time.perf_counter() - started, SECOND, target)


def _new_run(app: Workspace) -> None:
    """The newest run, whose replies differ from the previous ones, is what Compare and Review open on."""
    app.run("reviewed", concurrency=32)


def _clicks(user: Any, relay: Any, how: str, prepare: Callable[[], None]) -> Iterator[Row]:
    """The median of some rounds, each of which begins with the app's cache of figures empty."""
    seconds: dict[str, list[float]] = {}
    trips: dict[str, int] = {}
    for round in range(_ROUNDS + 1):
        prepare()
        user.open(days=7)
        user.press("Loaded")
        for what, act in _walk(user):
            before = relay.round_trips
            act()
            # The first round loads the browser's scripts and opens the connections.
            if round:
                taken = user.page.evaluate("runWatcher.paintedAt - runWatcher.actedAt") / 1000
                seconds.setdefault(what, []).append(taken)
                trips[what] = max(trips.get(what, 0), relay.round_trips - before)
    for what, taken in seconds.items():
        target = NEXT_PAIR if "next pair" in what else None if what.startswith("Rerun") else CLICK
        yield Row(what, how, statistics.median(taken), SECOND, target, f"round trips: {trips[what]}")


def _walk(user: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    def entry(position: int) -> Callable[[], object]:
        return partial(user.click, user.page.locator("[data-pick]:not(.ec-theme)").nth(position))

    def search(text: str) -> None:
        user.page.get_by_role("textbox", name="Search").fill(text)
        user.act(partial(user.page.keyboard.press, "Enter"))

    def rerun() -> None:
        user.press("Rerun")
        user.await_pair()

    yield "Overview: 90 days", partial(user.press, "90 days")
    yield "Overview: 30 days", partial(user.press, "30 days")
    yield "Overview: rate", partial(user.press, "Rate")
    yield "Issues: open an intent, with its themes", entry(0)
    yield "Issues: open a thumbs-down", entry(2)
    yield "Issues: trend", partial(user.press, "Trend and fixes")
    yield "Issues: documents", partial(user.press, "Documents")
    yield "Test cases: open the page", partial(user.follow, "Test cases")
    yield "Test cases: open a case", entry(2)
    yield "Review: open the page", partial(user.follow, "Review")
    yield "Review: the next pair", partial(user.act, partial(user.page.keyboard.press, "e"))
    yield "Compare: open the page", partial(user.follow, "Compare")
    yield "Compare: open a pair", entry(2)
    yield "Compare: a verdict", partial(user.press, "Better")
    yield "Connection: open the page", partial(user.follow, "Connection")
    yield "Call logs: open the page", partial(user.follow, "Call logs")
    yield "Call logs: an absent word", partial(search, ABSENT)
    yield "Call logs: a common word", partial(search, "what")
    yield "Call logs: the next page", partial(user.press, "Older")
    yield "Call logs: open a call", entry(2)
    yield "Rerun, until both replies show", rerun
