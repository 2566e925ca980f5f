"""Sends a run's turns to the agent, a few at a time, and hands each result over to be saved."""

import asyncio
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from evalcore.agents.protocol import Agent
from evalcore.errors import AgentBusyError, AgentDownError, AgentError
from evalcore.models.results import Run
from evalcore.models.turns import AgentRequest, read_history

# With no reply in between, this many failures show that going on is pointless.
_MOST_UNREACHABLE = 5
_MOST_FAILURES = 25
_MOST_PAUSES = 10
_LONGEST_PAUSE = 600.0

Row = dict[str, Any]


class Job(NamedTuple):
    item: Row
    repeat: int


class Sender:
    """`save` takes a result, and gives an event that is set once it is stored.

    A slot waits for that, so that no more is at stake than what is in flight. It may get `lead` turns ahead.
    """

    def __init__(
        self, agent: Agent, run: Run, jobs: Iterable[Job], save: Callable[[Row], asyncio.Event]
    ) -> None:
        self.jobs = deque(jobs)
        self.halted = False
        self.lead = 0
        self.stop_reason: str | None = None
        self.may_send_until = float("inf")
        self._agent = agent
        self._run = run
        self._save = save
        self._unreachable = self._failures = self._pauses = self._in_flight = 0
        self._last_error = ""
        self._paused_until = 0.0

    async def send_all(self) -> None:
        await asyncio.gather(*(self._slot() for _ in range(min(self._run.concurrency, len(self.jobs)))))

    async def _slot(self) -> None:
        unsaved: deque[asyncio.Event] = deque()
        while self.jobs and not self.halted:
            if self._seems_down() or not self._paused_until <= time.monotonic() < self.may_send_until:
                await asyncio.sleep(0.02)
                continue
            job = self.jobs.popleft()
            self._in_flight += 1
            try:
                outcome = await self._send(job.item)
            except AgentBusyError as busy:
                self.jobs.appendleft(job)
                self._pause(busy)
                continue
            finally:
                self._in_flight -= 1
            identity = {"id": str(uuid.uuid4()), "item": job.item["item"], "repeat": job.repeat}
            unsaved.append(self._save(outcome | identity | {"agent_version": self._run.agent_version}))
            while len(unsaved) > self.lead:
                await unsaved.popleft().wait()

    def _seems_down(self) -> bool:
        """Failures come sooner than replies, so the turns in flight get to show that the agent is up."""
        down = self._unreachable >= _MOST_UNREACHABLE or self._failures >= _MOST_FAILURES
        if down and not self._in_flight:
            self._stop(f"Stopped after {self._failures} failures in a row. {self._last_error}")
        return down

    async def _send(self, item: Row) -> Row:
        if (request := _request(item)) is None:
            error = (
                "The case has no question, or its history is not a list of {role, content}. Edit the case."
            )
            return {"status": "error", "error": error}
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self._run.timeout):
                answer = await self._agent.answer(request)
        except AgentBusyError:
            raise
        except AgentError as error:
            outcome = self._failed("error", str(error), unreachable=isinstance(error, AgentDownError))
        except TimeoutError:
            late = f"The agent did not answer within {self._run.timeout:g} s. Check it, or allow more time."
            outcome = self._failed("timeout", late, unreachable=False)
        else:
            self._unreachable = self._failures = self._pauses = 0
            said = answer.log_params
            outcome = said.model_dump(include={"intent", "model", "system_prompt", "retrieved"}) | {
                "status": "ok",
                "reply": answer.reply,
                "agent_latency_ms": said.latency_ms,
                "tokens": said.total_tokens,
                "call_log_id": answer.call_log_id,
            }
        return outcome | {"latency_ms": round(1000 * (time.perf_counter() - started))}

    def _failed(self, status: str, error: str, *, unreachable: bool) -> Row:
        self._failures += 1
        self._unreachable += unreachable
        self._last_error = error
        return {"status": status, "error": error}

    def _pause(self, busy: AgentBusyError) -> None:
        """A 429 holds every slot back. The request was turned away, so sending it again is safe."""
        now = time.monotonic()
        self._pauses += now >= self._paused_until
        seconds = min(0.5 * 2**self._pauses, 30) if busy.retry_after is None else max(busy.retry_after, 0.1)
        if self._pauses > _MOST_PAUSES or seconds > _LONGEST_PAUSE:
            self._stop(f"Stopped, because the agent stays too busy. {busy}")
        self._paused_until = max(self._paused_until, now + seconds)

    def _stop(self, reason: str) -> None:
        if self.jobs and not self.halted:
            self.halted, self.stop_reason = True, reason


def _request(item: Row) -> AgentRequest | None:
    history = read_history(item["conversation_history"])
    if history is None or not (item["inbound_text"] or "").strip():
        return None
    return AgentRequest(
        conversation_id=f"eval-{item['item']}" if item["is_case"] else f"rerun-{uuid.uuid4()}",
        override_history=history,
        **{
            field: item.get(field)
            for field in ("org_id", "person_id", "person_name", "department", "inbound_text")
        },
    )
