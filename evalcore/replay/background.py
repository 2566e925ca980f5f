"""Starts a worker as a process of its own, which outlives the page and loads the agent's code afresh."""

import os
import subprocess
import sys
import threading

from evalcore.scope import Scope


def start_worker(scope: Scope, run: str, *, errors_too: bool) -> None:
    environment = os.environ | scope.settings.as_environment()
    if scope.store.org:
        environment["EVALCORE_ORG_ID"] = scope.store.org
    process = subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "evalcore.worker",
            scope.source,
            run,
            "errors" if errors_too else "open",
        ],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
