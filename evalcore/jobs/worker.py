"""A run's worker: the agent is called on an event loop of its own, while the caller's thread saves."""

import asyncio
import queue
import threading
import time
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from itertools import accumulate
from types import TracebackType
from typing import Any, Self, TypeVar

from evalcore.agents.protocol import Agent
from evalcore.errors import EvalcoreError, StoreError, StoreUnavailableError
from evalcore.jobs.sender import Job, Row, Sender
from evalcore.models.results import Run
from evalcore.store.client import Store

_T = TypeVar("_T")
Progress = Callable[[Run], object]

# The store hands a run to another worker after 6 s of silence, so this one stops sending after 4.
_BEAT_SECONDS = 1.0
_LEASE_SECONDS = 4.0
_GRACE_SECONDS = 5.0
_OUTAGE_SECONDS = 300.0
# Where even the quickest save takes this long, the database is far away, and waiting for it would idle the agent.
_FAR_SECONDS = 0.04
_LEAD_WHEN_FAR = 2
_CHARACTERS_A_REQUEST = 4_000_000
_WITH_A_REPLY = ("intent", "model", "system_prompt", "retrieved", "call_log_id")


class Worker:
    """Entering it shakes hands with the agent, so that no run is made for an agent that cannot be used."""

    def __init__(self, store: Store, agent: Agent) -> None:
        self._store = store
        self._agent = agent
        self._name = uuid.uuid4().hex
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._outbox: queue.SimpleQueue[tuple[Row, asyncio.Event] | None] = queue.SimpleQueue()
        self._unsaved: list[tuple[Row, asyncio.Event]] = []
        self._quickest_save = float("inf")

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self.version = self._start(self._agent.open()).result()
        except BaseException:
            self.__exit__(None, None, None)
            raise
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        # An async agent that blocks its loop must not hold up the exit.
        with suppress(TimeoutError):
            self._start(self._agent.close()).result(_GRACE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(_BEAT_SECONDS)
        if not self._loop.is_running():
            self._loop.close()

    def work(self, run_id: str, *, errors_too: bool = False, progress: Progress | None = None) -> None:
        """Send what the run still lacks, and with `errors_too` also what failed."""
        claim = self._store.call(
            "claim_run", run=run_id, worker=self._name, agent_version=self.version, errors_too=errors_too
        )
        run = Run.model_validate(claim["run"])
        # Repeat by repeat, so that a case is seldom in flight twice under its one conversation id.
        jobs = sorted(
            (Job(item, n) for item in claim["items"] for n in item["repeats"]), key=lambda j: j.repeat
        )
        note = None
        if jobs and self.version != run.agent_version:
            versions = (version or "(unknown)" for version in (run.agent_version, self.version))
            note = "Begun with agent version {}, and resumed with {}.".format(*versions)
        run = run.model_copy(
            update={"agent_version": self.version, "errors": 0 if errors_too else run.errors}
        )
        sender = Sender(self._agent, run, jobs, self._hand_over)
        sending = self._start(sender.send_all())
        sending.add_done_callback(lambda _: self._outbox.put(None))
        progress = progress or (lambda run: None)
        try:
            self._save_until_done(run, sender, sending, progress)
            unfinished = "stopped" if sender.stop_reason else "cancelled"
            state = unfinished if sender.jobs or sending.cancelled() else "done"
            self._save_patiently(run, sender, progress, state=state, note=sender.stop_reason or note)
        except BaseException as error:
            # Whatever ends the work, the replies in hand are kept and the run is free to be resumed.
            sending.cancel()
            self._collect(0)
            with suppress(EvalcoreError):
                self._save(run, state="stopped" if isinstance(error, Exception) else "cancelled")
            raise

    def _save_until_done(self, run: Run, sender: Sender, sending: Future[None], progress: Progress) -> None:
        cut_off_at = float("inf")
        progress(run)
        while not (sending.done() and self._outbox.empty()):
            self._collect(_BEAT_SECONDS)
            saving = self._unsaved[:]
            if not self._save_patiently(run, sender, progress):
                cut_off_at = min(cut_off_at, time.monotonic() + _GRACE_SECONDS)
            if time.monotonic() > cut_off_at:
                sending.cancel()
            self._loop.call_soon_threadsafe(_release, [saved for _, saved in saving])
            ok = sum(row["status"] == "ok" for row, _ in saving)
            run = run.model_copy(update={"ok": run.ok + ok, "errors": run.errors + len(saving) - ok})
            progress(run)
        if not sending.cancelled():
            sending.result()

    def _collect(self, seconds: float) -> None:
        """Wait for one result, then take all that are ready: they share a commit."""
        with suppress(queue.Empty):
            entry = self._outbox.get(timeout=seconds)
            while True:
                self._unsaved += [entry] if entry else []
                entry = self._outbox.get_nowait()

    def _save_patiently(self, run: Run, sender: Sender, progress: Progress, **ending: Any) -> bool:
        deadline = time.monotonic() + _OUTAGE_SECONDS
        while True:
            asked_at = time.monotonic()
            try:
                go_on = self._save(run, **ending)
            except StoreError as error:
                if asked_at > deadline:
                    raise
                progress(run.model_copy(update={"note": f"Waiting to save: {error.cause}"}))
                time.sleep(0.5)
            else:
                self._quickest_save = min(self._quickest_save, time.monotonic() - asked_at)
                sender.lead = _LEAD_WHEN_FAR if self._quickest_save > _FAR_SECONDS else 0
                sender.halted |= not go_on
                sender.may_send_until = asked_at + _LEASE_SECONDS
                return go_on

    def _save(self, run: Run, **ending: Any) -> bool:
        room = _CHARACTERS_A_REQUEST
        while True:
            sizes = accumulate(len(str(row)) for row, _ in self._unsaved)
            count = max(1, sum(size <= room for size in sizes))
            results, rest = [row for row, _ in self._unsaved[:count]], self._unsaved[count:]
            try:
                answer = self._store.call(
                    "save_results", run=run.id, worker=self._name, results=results, **({} if rest else ending)
                )
            except StoreError as refusal:
                if isinstance(refusal, StoreUnavailableError) or not results:
                    raise
                # If the store takes a request without them, a result is at fault, and must not hold up the others.
                self._store.call("save_results", run=run.id, worker=self._name, results=[])
                if len(results) > 1:
                    room = 0
                elif not _strip(results[0], f"The reply could not be stored. {refusal}"):
                    raise
                continue
            self._unsaved = rest
            if not rest:
                return bool(answer["go_on"])

    def _hand_over(self, result: Row) -> asyncio.Event:
        saved = asyncio.Event()
        self._outbox.put((result, saved))
        return saved

    def _start(self, work: Coroutine[Any, Any, _T]) -> Future[_T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)


def _strip(result: Row, error: str) -> bool:
    """Drop what came with the reply, or if that is gone the reply itself. False if nothing is left to drop."""
    if any(map(result.get, _WITH_A_REPLY)):
        result |= dict.fromkeys(_WITH_A_REPLY)
    elif result.get("error") != error:
        result |= {"status": "error", "error": error, "reply": None}
    else:
        return False
    return True


def _release(events: list[asyncio.Event]) -> None:
    for event in events:
        event.set()
