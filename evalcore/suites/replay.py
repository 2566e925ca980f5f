"""Replaying as a kind of job: the request from an item, the result from a reply, and the agent's version."""

import asyncio
import time
import uuid
from dataclasses import replace
from functools import partial

from evalcore.agents.protocol import Agent
from evalcore.debug_log import timed
from evalcore.errors import AgentBusyError, AgentDownError, AgentError
from evalcore.jobs.task import Batch, BusyError, Outcome
from evalcore.models.results import Run
from evalcore.models.turns import AgentRequest
from evalcore.store.api.jobs import Heartbeat
from evalcore.store.api.runs import NewResult, UnsentItem, begin_replay, save_results
from evalcore.store.client import Store

_UNUSABLE = "The case has no question, or its history is not a list of {role, content}. Edit the case."


class Replay:
    """A `Task` whose items are a turn and the number of its repeat. `errors_too` sends again what failed."""

    kind = "replay"
    version: str | None
    _timeout: float

    def __init__(self, store: Store, agent: Agent, errors_too: bool = False) -> None:
        self._store = store
        self._agent = agent
        self._errors_too = errors_too

    async def open(self) -> None:
        with timed("agent handshake"):
            self.version = await self._agent.open()

    async def close(self) -> None:
        await self._agent.close()

    def begin(self, run: Run) -> Batch[tuple[UnsentItem, int]]:
        unsent = begin_replay(
            self._store, run=run.id, agent_version=self.version, errors_too=self._errors_too
        )
        # Repeat by repeat, so that a case is seldom in flight twice under its one conversation id.
        items = sorted(((turn, n) for turn in unsent.items for n in turn.repeats), key=lambda item: item[1])
        note = None
        if items and self.version != unsent.first_version:
            versions = (version or "(unknown)" for version in (unsent.first_version, self.version))
            note = "Begun with agent version {}, and resumed with {}.".format(*versions)
        self._timeout = run.timeout
        update = {"agent_version": self.version, "errors": 0 if self._errors_too else run.errors}
        return Batch(run.model_copy(update=update), items, note)

    async def perform(self, item: tuple[UnsentItem, int]) -> Outcome[NewResult]:
        turn, repeat = item
        result = partial(NewResult, str(uuid.uuid4()), turn.item, repeat, self.version)
        if (request := _request(turn)) is None:
            return Outcome(result("error", error=_UNUSABLE), "unusable")
        started = time.perf_counter()
        try:
            with timed("agent answer"):
                async with asyncio.timeout(self._timeout):
                    answer = await self._agent.answer(request)
        except AgentBusyError as busy:
            raise BusyError(f"Stopped, because the agent stays too busy. {busy}", busy.retry_after) from None
        except AgentError as error:
            failure = result("error", _ms_since(started), str(error))
            return Outcome(
                failure, "unreachable" if isinstance(error, AgentDownError) else "failed", str(error)
            )
        except TimeoutError:
            late = f"The agent did not answer within {self._timeout:g} s. Check it, or allow more time."
            return Outcome(result("timeout", _ms_since(started), late), "failed", late)
        params = answer.log_params
        answered = result(
            "ok",
            _ms_since(started),
            reply=answer.reply,
            agent_latency_ms=params.latency_ms,
            tokens=params.total_tokens,
            intent=params.intent,
            model=params.model,
            system_prompt=params.system_prompt,
            retrieved=params.retrieved,
            call_log_id=answer.call_log_id,
        )
        return Outcome(answered)

    def save(self, results: list[NewResult], heartbeat: Heartbeat) -> bool:
        return save_results(self._store, results=results, heartbeat=heartbeat).go_on

    def reduce(self, result: NewResult, refusal: str) -> Outcome[NewResult] | None:
        """Drops what came with the reply, or if that is gone the reply itself."""
        bare = replace(result, intent=None, model=None, system_prompt=None, retrieved=None, call_log_id=None)
        if bare != result:
            return Outcome(bare)
        failure = replace(
            result, status="error", error=f"The reply could not be stored. {refusal}", reply=None
        )
        return None if failure == result else Outcome(failure, "failed")


def _ms_since(started: float) -> int:
    return round(1000 * (time.perf_counter() - started))


def _request(turn: UnsentItem) -> AgentRequest | None:
    if turn.conversation_history is None or not (turn.inbound_text or "").strip():
        return None
    return AgentRequest(
        conversation_id=f"eval-{turn.item}" if turn.is_case else f"rerun-{uuid.uuid4()}",
        override_history=turn.conversation_history,
        **turn.model_dump(include={"org_id", "person_id", "person_name", "department", "inbound_text"}),
    )
