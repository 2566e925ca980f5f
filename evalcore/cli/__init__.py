"""The `evalcore` command: its process, and the one place where a failure becomes a message."""

import gc
import os
import signal
import sys
import traceback
from pathlib import Path

from evalcore.cli.streams import complain
from evalcore.errors import EvalcoreError

CHECK_FAILED, COULD_NOT_RUN, INTERRUPTED = 1, 2, 130


def main() -> None:
    # Imports make many objects and hardly any garbage.
    gc.set_threshold(50_000)
    _reserve_standard_output()
    status = execute(sys.argv[1:])
    # From here on Ctrl-C could only raise inside an exit hook, which prints a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()
    sys.exit(status)


def execute(args: list[str]) -> int:
    """Run one command line and give its exit status. It leaves `sys.stdout` pointing at standard error."""
    try:
        from evalcore.cli.app import dispatch

        status = dispatch(args)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except EvalcoreError as error:
        complain(error.cause, error.remedy)
        return COULD_NOT_RUN
    except Exception as error:
        from evalcore import debug_log

        debug_log.log_traceback("a command", error)
        # Its text is left out, since a library's message may quote a password or a logged row.
        place = traceback.extract_tb(error.__traceback__)[-1]
        complain(
            f"evalcore did not expect a {type(error).__name__} in {Path(place.filename).name}, line {place.lineno}.",
            f"Run `evalcore doctor`. If it finds nothing, report this. {debug_log.where_to_look()}",
        )
        return COULD_NOT_RUN
    if status == INTERRUPTED:
        complain("Interrupted.", "What was already saved stays.")
    return status


def _reserve_standard_output() -> None:
    """Descriptor 1 goes to standard error, so that not even an agent's child process can spoil the answer."""
    # A stream that the shell has closed is None.
    out, sys.stderr = (stream or Path(os.devnull).open("w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    sys.stdout = os.fdopen(os.dup(out.fileno()), "w", encoding=out.encoding, errors="backslashreplace")
    os.dup2(sys.stderr.fileno(), 1)
