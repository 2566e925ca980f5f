"""A job from the outside: starting its worker in the background, reopening it and cancelling it."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from evalcore.debug_log import log, where_to_look
from evalcore.errors import EvalcoreError, InputError
from evalcore.models.results import Run
from evalcore.scope import Scope
from evalcore.store.api import jobs as api

# A little longer than the store waits before it calls a silent worker dead.
_TAKEOVER_SECONDS = 9


def start_worker(scope: Scope, kind: str, run: str, *, errors_too: bool) -> None:
    """As a process of its own, which outlives the page and loads the team's code afresh."""
    # A checkout that was never installed is only on this process's path, and so may the team's code be.
    environment = os.environ | scope.settings.as_environment() | {"PYTHONPATH": os.pathsep.join(sys.path)}
    if scope.store.org:
        environment["EVALCORE_ORG_ID"] = scope.store.org
    which = "errors" if errors_too else "open"

    def report(problem: str) -> None:
        note = f"The run's process {problem}. `evalcore doctor` in a terminal may show why. {where_to_look()}"
        with suppress(EvalcoreError):
            stop_unclaimed(scope, run, note)

    def watch() -> None:
        status = process.wait()
        log.debug("worker %d ended with status %d", process.pid, status)
        if status:
            report(f"ended with status {status} before it began")

    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "evalcore.worker", scope.source, kind, run, which],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # Either keeps it alive when the terminal closes: the first on POSIX, the second on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        report(f"could not be started ({error.strerror})")
    else:
        threading.Thread(target=watch, daemon=True).start()


def stop_unclaimed(scope: Scope, run: str, note: str) -> None:
    """Leaves a run alone that has been claimed or cancelled."""
    api.send_heartbeat(
        scope.editing(), heartbeat=api.Heartbeat(run=run, worker=None, state="stopped", note=note)
    )


def reopen(scope: Scope, run: str, concurrency: int | None, timeout: float | None) -> Run:
    """Waits until a worker that has just died counts as dead."""
    deadline, late = time.monotonic() + _TAKEOVER_SECONDS, False
    while True:
        found = api.reopen_run(
            scope.editing(), run=run, unclaimed=late, concurrency=concurrency, timeout=timeout
        )
        if found.run:
            return found.run
        if late:
            raise InputError(f"Run {run} is still being worked on.", "Wait for it to end, or cancel it.")
        time.sleep(0.25)
        late = time.monotonic() > deadline


def cancel(scope: Scope, run: str) -> None:
    """Nothing more is sent; results that arrive within a few seconds are still saved."""
    api.cancel_run(scope.editing(), run=run)
