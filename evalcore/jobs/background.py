"""Starts a worker as a process of its own, which outlives the page and loads the agent's code afresh."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from evalcore.errors import EvalcoreError
from evalcore.scope import Scope


def start_worker(scope: Scope, run: str, *, errors_too: bool, on_failure: Callable[[str], None]) -> None:
    """`on_failure` is told, from another thread, if the process fails while this one still lives."""
    # A checkout that was never installed is only on this process's path, and so may the agent be.
    environment = os.environ | scope.settings.as_environment() | {"PYTHONPATH": os.pathsep.join(sys.path)}
    if scope.store.org:
        environment["EVALCORE_ORG_ID"] = scope.store.org
    which = "errors" if errors_too else "open"

    def report(problem: str) -> None:
        with suppress(EvalcoreError):
            on_failure(f"The run's process {problem}. `evalcore doctor` in a terminal may show why.")

    def watch() -> None:
        if status := process.wait():
            report(f"ended with status {status} before it began")

    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "evalcore.worker", scope.source, run, which],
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
