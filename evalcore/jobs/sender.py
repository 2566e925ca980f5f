"""Performs a job's items a few at a time, pauses for a busy service, and stops when all fails."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic

from evalcore.jobs.task import BusyError, Item, Outcome, Result

# With no success in between, this many failures show that going on is pointless.
_MOST_UNREACHABLE = 5
_MOST_FAILURES = 25
_MOST_PAUSES = 10
_LONGEST_PAUSE = 600.0


class Sender(Generic[Item, Result]):
    """`save` gives an event that is set once the outcome is stored.

    Each slot waits for that, so a crash loses only what is in flight. It may get `lead` items ahead.
    """

    def __init__(
        self,
        items: Iterable[Item],
        perform: Callable[[Item], Awaitable[Outcome[Result]]],
        save: Callable[[Outcome[Result]], asyncio.Event],
    ) -> None:
        self.items = deque(items)
        self.halted = False
        self.lead = 0
        self.stop_reason: str | None = None
        self.may_send_until = float("inf")
        self._perform = perform
        self._save = save
        self._unreachable = self._failures = self._pauses = self._in_flight = 0
        self._last_error = ""
        self._paused_until = 0.0

    async def send_all(self, concurrency: int) -> None:
        await asyncio.gather(*(self._slot() for _ in range(min(concurrency, len(self.items)))))

    async def _slot(self) -> None:
        unsaved: deque[asyncio.Event] = deque()
        while self.items and not self.halted:
            if self._seems_down() or not self._paused_until <= time.monotonic() < self.may_send_until:
                await asyncio.sleep(0.02)
                continue
            item = self.items.popleft()
            self._in_flight += 1
            try:
                outcome = await self._perform(item)
            except BusyError as busy:
                self.items.appendleft(item)
                self._pause(busy)
                continue
            finally:
                self._in_flight -= 1
            self._count(outcome)
            unsaved.append(self._save(outcome))
            while len(unsaved) > self.lead:
                await unsaved.popleft().wait()

    def _count(self, outcome: Outcome[Result]) -> None:
        if outcome.status == "ok":
            self._unreachable = self._failures = self._pauses = 0
        elif outcome.status != "unusable":
            self._failures += 1
            self._unreachable += outcome.status == "unreachable"
            self._last_error = outcome.error

    def _seems_down(self) -> bool:
        """Failures come sooner than successes, so the items in flight get to show that the service is up."""
        down = self._unreachable >= _MOST_UNREACHABLE or self._failures >= _MOST_FAILURES
        if down and not self._in_flight:
            self._stop(f"Stopped after {self._failures} failures in a row. {self._last_error}")
        return down

    def _pause(self, busy: BusyError) -> None:
        """One 429 holds every slot back."""
        now = time.monotonic()
        self._pauses += now >= self._paused_until
        seconds = min(0.5 * 2**self._pauses, 30) if busy.retry_after is None else max(busy.retry_after, 0.1)
        if self._pauses > _MOST_PAUSES or seconds > _LONGEST_PAUSE:
            self._stop(busy.note)
        self._paused_until = max(self._paused_until, now + seconds)

    def _stop(self, reason: str) -> None:
        if self.items and not self.halted:
            self.halted, self.stop_reason = True, reason
