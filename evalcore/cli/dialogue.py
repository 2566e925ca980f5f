"""What a command says and asks on standard error while it works."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evalcore.cli.streams import note, printable
from evalcore.errors import InputError

_SECONDS_BETWEEN_LINES = 5

Show = Callable[[int, int, str], None]


@contextmanager
def if_slow(remark: str) -> Iterator[Callable[[], None]]:
    """Says what is going on once it has taken a second. Yields a function that cancels the remark."""
    timer = threading.Timer(1, note, [remark])
    timer.daemon = True
    timer.start()
    try:
        yield timer.cancel
    finally:
        timer.cancel()


@contextmanager
def progress() -> Iterator[Show]:
    """Yields `show(done, total, remark)`: a bar in a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _in_lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    terminal = sys.stderr
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, remark: bar.update(
            task, completed=done, total=total, description=printable(remark, terminal)
        )


def _in_lines() -> Show:
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def show(done: int, total: int, remark: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            note(f"{done:,} of {total:,} {remark}".rstrip())

    return show


def confirm(question: str, *, yes: bool, otherwise: str) -> None:
    """Returns only on a yes. Without a terminal a line on standard input counts, and no line is a no."""
    if yes:
        return
    at_a_terminal = bool(sys.stdin and sys.stdin.isatty())
    note(f"{question} [y/N]", end=" " if at_a_terminal else "\n")
    answer = sys.stdin.buffer.readline() if sys.stdin else b""
    if answer.strip().lower() not in (b"y", b"yes"):
        raise InputError(otherwise, "Answer y, or add --yes.")
