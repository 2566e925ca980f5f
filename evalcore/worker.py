"""The process that does a job which a page started: `python -m evalcore.worker SOURCE KIND RUN open|errors`."""

import faulthandler
import io
import os
import sys
import threading
from pathlib import Path
from typing import Any

from evalcore import debug_log
from evalcore.settings import load_settings


class _Output(io.TextIOWrapper):
    """Logs where something was printed and how much. The text is dropped: an agent may print the question."""

    def write(self, text: str) -> int:
        if text.strip():
            caller = sys._getframe(1)
            place = f"{caller.f_code.co_filename}, line {caller.f_lineno}"
            debug_log.log.debug("worker output: %d characters from %s", len(text), place)
        return len(text)


def _log_output_and_crashes() -> None:
    # An agent may send all logging to standard error, where each record would make another.
    debug_log.log.propagate = False
    sys.stdout = sys.stderr = _Output(Path(os.devnull).open("wb"))  # noqa: SIM115
    sys.excepthook = lambda _type, error, _traceback: debug_log.log_traceback("a worker", error)
    threading.excepthook = lambda crash: debug_log.log_traceback("a thread", crash.exc_value or Exception())
    # For a crash in native code, after which no Python runs. It writes frames only.
    faulthandler.enable(debug_log.open_file())


def main(source: Any, kind: str, run: str, which: str) -> None:
    settings = load_settings()
    if settings.debug_log:
        _log_output_and_crashes()
    # Only now, so that a failing import is logged too.
    from evalcore.suites import replay, runs
    from evalcore.workspace import connect

    work = {replay.Replay.kind: runs.work}[kind]
    with connect(settings, source=source) as workspace:
        work(workspace, run, errors_too=which == "errors")


if __name__ == "__main__":
    main(*sys.argv[1:])
