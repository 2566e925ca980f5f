"""The debug log: each request with its time and outcome, and where unexpected errors arose.

It must be safe to attach to a bug report, so it takes names, numbers and types, and never a value. Even an
exception's message is left out: a library's may quote a password or a logged row.
"""

import logging
import os
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from evalcore.errors import InputError

log = logging.getLogger("evalcore")


class _PrivateFile(logging.Handler):
    """Opens the file for each record, so that processes can share it and it may be deleted at any time."""

    path: Path | None = None

    def emit(self, record: logging.LogRecord) -> None:
        # A full disk must not fail the work that is being logged.
        with suppress(OSError), open_file() as file:
            file.write(f"{self.format(record)}\n")


_handler = _PrivateFile()
_handler.setFormatter(logging.Formatter("%(asctime)s [%(process)d] %(message)s"))


def switch_on(path: Path) -> None:
    """Holds for the rest of the process, or until another file is named."""
    try:
        path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
        _open_private(path).close()
        # Not a device, such as /dev/stderr.
        if path.is_file():
            path.chmod(0o600)
    except OSError as error:
        raise InputError(
            f"The debug log cannot be written ({error.strerror}).",
            "Set EVALCORE_DEBUG_LOG to a file of your own, in a folder that exists.",
        ) from None
    _handler.path = path
    log.addHandler(_handler)
    log.setLevel(logging.DEBUG)


def open_file() -> TextIO:
    return _open_private(_handler.path or Path(os.devnull))


def where_to_look() -> str:
    if _handler in log.handlers:
        return "The debug log (EVALCORE_DEBUG_LOG) has the details."
    return "For details, set EVALCORE_DEBUG_LOG to a file's name and try again."


@contextmanager
def timed(request: str) -> Iterator[None]:
    """Logs a line such as `database evalcore_search: 12 ms, ok`."""
    started, outcome = time.perf_counter(), "ok"
    try:
        yield
    except BaseException as error:
        outcome = " from ".join(type(link).__name__ for link in _with_causes(error))
        raise
    finally:
        log.debug("%s: %.0f ms, %s", request, 1000 * (time.perf_counter() - started), outcome)


def log_traceback(where: str, error: BaseException) -> None:
    """Without the lines of source too, since a team's agent may have a key written into one."""
    lines: list[str] = []
    for link in _with_causes(error):
        lines.append(f"  caused by {type(link).__name__}" if lines else f"{type(link).__name__} in {where}")
        for frame, line in traceback.walk_tb(link.__traceback__):
            lines.append(f'    File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}')
    log.debug("\n".join(lines))


def _with_causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def _open_private(path: Path) -> TextIO:
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    return os.fdopen(descriptor, "a", encoding="utf-8", errors="backslashreplace")
