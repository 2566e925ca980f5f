"""What every section of the benchmark measures with. A section is a module with `rows(bench)`."""

import hashlib
import json
import os
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import evalcore
from benchmarks.traffic import Traffic
from evalcore.settings import load_settings
from evalcore.store.transport import Transport

ABSENT = "zzqxv"
# The seconds that a round trip to a hosted database takes.
DISTANT = 0.05
# A child inherits its parent's peak memory, so a small process stands between the benchmark and the command.
_STOPWATCH = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([time.perf_counter() - started, peak / 1e6]))
"""


class Unit(NamedTuple):
    name: str
    seconds: float


SECOND = Unit("s", 1)


@dataclass(frozen=True)
class Row:
    what: str
    how: str
    seconds: float
    unit: Unit
    target: float | None = None
    """In `unit`, for a million calls."""
    note: str = ""


@dataclass
class _Watched:
    transport: Transport
    seconds: list[float] = field(default_factory=list)

    def call(self, function: str, args: str) -> Any:
        started = time.perf_counter()
        answer = self.transport.call(function, args)
        self.seconds.append(time.perf_counter() - started)
        return answer

    def close(self) -> None:
        self.transport.close()


def made_id(kind: str, number: int) -> str:
    """An id as traffic.sql makes it."""
    return str(uuid.UUID(hashlib.md5(f"{kind}{number}".encode()).hexdigest()))


@dataclass
class Bench:
    traffic: Traffic
    folder: Path
    resources: ExitStack

    @property
    def direct(self) -> dict[str, Any]:
        return {"database_url": self.traffic.url}

    @cached_property
    def supabase(self) -> dict[str, Any]:
        serve = import_module("tests.parts.supabase_api").supabase_api
        api = self.resources.enter_context(serve(self.traffic.url))
        return {"supabase_url": api.url, "supabase_key": api.secret_key}

    @cached_property
    def scan(self) -> Unit:
        """The plain way to search, for a word that is not there, on the table without indexes."""
        query = "select id, created_at from ai_call_logs where user_message ilike %s order by created_at desc limit 50"
        with self.traffic.without_indexes():
            return Unit(
                "scans", median_seconds(lambda: self.traffic.connection.execute(query, [f"%{ABSENT}%"]), 5)
            )

    def relay(self, delay: float = DISTANT) -> Any:
        """A context whose `url` reaches the same database, with `delay` added to each round trip."""
        return import_module("tests.parts.relay").Relay(self.traffic.url, delay)

    def window(self, days: int) -> evalcore.Window:
        """It ends with the traffic, which may have been loaded on an earlier day."""
        return evalcore.Window.ending(self.traffic.last_day, days)

    def connect(self, settings: dict[str, Any]) -> evalcore.Workspace:
        return self.resources.enter_context(evalcore.connect(timezone="UTC", home=self.folder, **settings))

    def operation(
        self, app: evalcore.Workspace, use: Callable[[evalcore.Workspace], object]
    ) -> tuple[float, str]:
        """Seconds through the Python API, and a note on the requests made."""
        watched = _Watched(app.store.transport)
        app = replace(app, store=replace(app.store, transport=watched))

        def once() -> None:
            watched.seconds.clear()
            use(app)

        seconds = median_seconds(once)
        return seconds, f"requests: {len(watched.seconds)}, longest {max(watched.seconds):.2f} s"

    def command(self, settings: dict[str, Any], *arguments: str | Path, runs: int = 3) -> tuple[float, str]:
        """Seconds for the whole command, and a note on its peak memory."""
        environment = (
            os.environ | load_settings(timezone="UTC", home=self.folder, **settings).as_environment()
        )
        measured = []
        for _ in range(runs):
            command = [
                sys.executable,
                "-c",
                _STOPWATCH,
                sys.executable,
                "-m",
                "evalcore",
                *map(str, arguments),
            ]
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            if done.returncode:
                raise RuntimeError(f"evalcore {arguments[0]} failed:\n{done.stderr}")
            measured.append(json.loads(done.stdout))
        seconds, megabytes = zip(*measured, strict=True)
        return statistics.median(seconds), f"{max(megabytes):.0f} MB"


def median_seconds(work: Callable[[], object], budget: float = 2.5) -> float:
    """Of up to nine runs, as many as fit in the budget. The first warms the caches, unless it is the only one."""
    times: list[float] = []
    while len(times) < 10 and sum(times) < budget:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:] or times)
