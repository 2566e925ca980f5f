"""Keeping cases, replaying them against a bare client's time, and comparing runs."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp

from benchmarks.bench import SECOND, Bench, Row, Unit, median_seconds

CASES, CONCURRENCY, COMPARED = 500, 32, 2000


def rows(bench: Bench) -> Iterator[Row]:
    with agent_server() as agent, bench.relay() as distant:
        app = bench.connect(bench.direct | {"agent": f"{agent}/0"})
        calls = [call.id for call in app.search(limit=COMPARED).calls]
        started = time.perf_counter()
        app.add_cases(calls=calls[:CASES], suite="replayed")
        yield Row(f"Keep {CASES} calls as cases", "direct", time.perf_counter() - started, SECOND)

        bare = Unit("bare clients", median_seconds(lambda: asyncio.run(_bare_client(f"{agent}/200"))))
        yield Row("Bare client", "aiohttp", bare.seconds, bare)
        ways = {"command": bench.direct, "command, Supabase API": bench.supabase}
        for how, settings in (ways | {"command, 50 ms away": {"database_url": distant.url}}).items():
            for wait, unit, target in ((200, bare, 1.4), (0, SECOND, 2)):
                arguments = ("run", "--suite", "replayed", "--concurrency", str(CONCURRENCY))
                seconds, note = bench.command(settings | {"agent": f"{agent}/{wait}"}, *arguments)
                yield Row(f"Replay {CASES} cases, agent takes {wait} ms", how, seconds, unit, target, note)

        rating = app.thumbs_down("intent_0", bench.window(90))[0].id
        seconds, note = bench.operation(app, lambda app: app.rerun(rating))
        yield Row("Rerun a thumbs-down", "direct", seconds, SECOND, note=note)

        app.add_cases(calls=calls, suite="compared")
        base, run = (app.run("compared", concurrency=CONCURRENCY, repeat=3).run for _ in range(2))
        what = f"Compare two runs of {COMPARED:,} cases, 3 repeats"
        for how, settings in (("direct", bench.direct), ("Supabase API", bench.supabase)):
            seconds, note = bench.operation(bench.connect(settings), lambda app: app.compare(base, run))
            yield Row(what, how, seconds, SECOND, 2, note)
        seconds, note = bench.command(bench.direct, "compare", base, run)
        yield Row(what, "command", seconds, SECOND, 2, note)


@contextmanager
def agent_server() -> Iterator[str]:
    with subprocess.Popen([sys.executable, "-m", "benchmarks.agent"], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.terminate()


async def _bare_client(url: str) -> None:
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=CONCURRENCY)) as session:

        async def ask() -> None:
            async with session.post(url, json={"inboundText": "How many days do I have?"}) as response:
                await response.json()

        await asyncio.gather(*(ask() for _ in range(CASES)))
