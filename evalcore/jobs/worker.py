"""A job's worker: the task runs on an event loop of its own, while the caller's thread saves."""

import asyncio
import queue
import threading
import time
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from itertools import accumulate
from typing import Any, Generic, Self

from evalcore.debug_log import log, where_to_look
from evalcore.errors import EvalcoreError, StoreError, StoreUnavailableError
from evalcore.jobs.sender import Sender
from evalcore.jobs.task import Item, Outcome, Result, Task
from evalcore.models.results import Run
from evalcore.store.api.jobs import Ending, Heartbeat, claim_run, send_heartbeat
from evalcore.store.client import Store

Progress = Callable[[Run], object]

# The store hands a run to another worker after 6 s of silence, so this one stops sending after 4.
_BEAT_SECONDS = 1.0
_LEASE_SECONDS = 4.0
_GRACE_SECONDS = 5.0
_OUTAGE_SECONDS = 300.0
# Where even the quickest save takes this long, the database is far away, and waiting for it would idle the task.
_FAR_SECONDS = 0.04
_LEAD_WHEN_FAR = 2
_CHARACTERS_A_REQUEST = 4_000_000


class Worker(Generic[Item, Result]):
    """Does one job. Entering it opens the task, so that no run is made for work that cannot be done."""

    _run: Run
    _sender: Sender[Item, Result]

    def __init__(self, store: Store, task: Task[Item, Result], progress: Progress | None = None) -> None:
        self._store = store
        self._task = task
        self._progress = progress or (lambda run: None)
        self._name = uuid.uuid4().hex
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._outbox: queue.SimpleQueue[tuple[Outcome[Result], asyncio.Event] | None] = queue.SimpleQueue()
        self._unsaved: list[Outcome[Result]] = []
        self._quickest_save = float("inf")

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._start(self._task.open()).result()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        # A task that blocks its loop must not hold up the exit.
        with suppress(TimeoutError):
            self._start(self._task.close()).result(_GRACE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(_BEAT_SECONDS)
        if not self._loop.is_running():
            self._loop.close()

    def work(self, run: str) -> None:
        self._run = claim_run(self._store, run=run, worker=self._name)
        try:
            self._run, items, note = self._task.begin(self._run)
            log.debug("%s job %s: %d to do", self._task.kind, run, len(items))
            sender = self._sender = Sender(items, self._task.perform, self._hand_over)
            finished = self._send_and_save()
            state: Ending = "done" if finished else "stopped" if sender.stop_reason else "cancelled"
            self._save_patiently(state, sender.stop_reason or note)
        except BaseException as error:
            # Whatever ends the work, the results in hand are kept and the run is free to be resumed.
            state = "stopped" if isinstance(error, Exception) else "cancelled"
            self._collect(0)
            with suppress(EvalcoreError):
                self._save(state, _note_for(error))
            raise
        finally:
            log.debug("%s job %s: %s", self._task.kind, run, state)

    def _send_and_save(self) -> bool:
        """Whether every item was done."""
        sending = self._start(self._sender.send_all(self._run.concurrency))
        sending.add_done_callback(lambda _: self._outbox.put(None))
        cut_off_at = float("inf")
        try:
            self._progress(self._run)
            while not (sending.done() and self._outbox.empty()):
                waiting = self._collect(_BEAT_SECONDS)
                if not self._save_patiently():
                    cut_off_at = min(cut_off_at, time.monotonic() + _GRACE_SECONDS)
                if time.monotonic() > cut_off_at:
                    sending.cancel()
                self._loop.call_soon_threadsafe(_release, waiting)
                self._progress(self._run)
        finally:
            sending.cancel()
        if sending.cancelled():
            return False
        sending.result()
        return not self._sender.items

    def _collect(self, seconds: float) -> list[asyncio.Event]:
        """Wait for one outcome, then take all that are ready: they share a commit."""
        waiting = []
        with suppress(queue.Empty):
            entry = self._outbox.get(timeout=seconds)
            while True:
                if entry:
                    self._unsaved.append(entry[0])
                    waiting.append(entry[1])
                entry = self._outbox.get_nowait()
        return waiting

    def _save_patiently(self, state: Ending | None = None, note: str | None = None) -> bool:
        deadline = time.monotonic() + _OUTAGE_SECONDS
        while True:
            asked_at = time.monotonic()
            try:
                go_on = self._save(state, note)
            except StoreError as error:
                if asked_at > deadline:
                    raise
                self._progress(self._run.model_copy(update={"note": f"Waiting to save: {error.cause}"}))
                time.sleep(0.5)
            else:
                self._quickest_save = min(self._quickest_save, time.monotonic() - asked_at)
                self._sender.lead = _LEAD_WHEN_FAR if self._quickest_save > _FAR_SECONDS else 0
                self._sender.halted |= not go_on
                self._sender.may_send_until = asked_at + _LEASE_SECONDS
                return go_on

    def _save(self, state: Ending | None, note: str | None) -> bool:
        """In as many requests as it takes. Only the last one ends the run."""
        alive = Heartbeat(run=self._run.id, worker=self._name)
        room = _CHARACTERS_A_REQUEST
        while True:
            sizes = accumulate(len(str(outcome.result)) for outcome in self._unsaved)
            count = max(1, sum(size <= room for size in sizes))
            saving, rest = self._unsaved[:count], self._unsaved[count:]
            heartbeat = alive if rest else alive.model_copy(update={"state": state, "note": note})
            try:
                go_on = self._task.save([outcome.result for outcome in saving], heartbeat)
            except StoreError as refusal:
                if isinstance(refusal, StoreUnavailableError) or not saving:
                    raise
                # If the store takes a request without them, a result is at fault, and must not hold up the others.
                send_heartbeat(self._store, heartbeat=alive)
                if len(saving) > 1:
                    room = 0
                elif reduced := self._task.reduce(saving[0].result, str(refusal)):
                    self._unsaved[0] = reduced
                else:
                    raise
                continue
            ok = sum(outcome.status == "ok" for outcome in saving)
            counts = {"ok": self._run.ok + ok, "errors": self._run.errors + len(saving) - ok}
            self._run, self._unsaved = self._run.model_copy(update=counts), rest
            if not rest:
                return go_on

    def _hand_over(self, outcome: Outcome[Result]) -> asyncio.Event:
        saved = asyncio.Event()
        self._outbox.put((outcome, saved))
        return saved

    def _start(self, work: Coroutine[Any, Any, None]) -> Future[None]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)


def _note_for(error: BaseException) -> str | None:
    if isinstance(error, EvalcoreError):
        return str(error)
    unexpected = f"evalcore did not expect a {type(error).__name__}. {where_to_look()}"
    return unexpected if isinstance(error, Exception) else None


def _release(events: list[asyncio.Event]) -> None:
    for event in events:
        event.set()
