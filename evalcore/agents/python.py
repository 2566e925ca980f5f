"""A team's agent as a Python function, named as `module:function`."""

import asyncio
import importlib
import inspect
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from operator import attrgetter
from pathlib import Path
from typing import Any

from evalcore.agents.replies import checked_reply
from evalcore.agents.secrecy import excerpt
from evalcore.debug_log import log_traceback
from evalcore.errors import AgentDownError, AgentError
from evalcore.models.turns import AgentReply, AgentRequest
from evalcore.settings import Settings

_CHECK_NAME = "Set EVALCORE_AGENT to module:function, installed or in the folder where evalcore is started."


class PythonAgent:
    """There is no handshake: naming the function is the admin's promise that it honours `dry_run`."""

    _function: Callable[[AgentRequest], object]

    def __init__(self, name: str, settings: Settings) -> None:
        self._name = name
        self._settings = settings

    async def open(self) -> str | None:
        module_name, function_name = self._name.split(":")
        if (folder := str(Path.cwd())) not in sys.path:
            sys.path.insert(0, folder)
        try:
            module = importlib.import_module(module_name)
            self._function = attrgetter(function_name)(module)
        except (Exception, SystemExit) as error:
            log_traceback("the agent's module", error)
            cause = f"The agent {self._name} cannot be loaded ({self._describe(error)})."
            raise AgentDownError(cause, _CHECK_NAME) from None
        if not callable(self._function):
            raise AgentDownError(f"The agent {self._name} is not a function.", _CHECK_NAME)
        version = getattr(module, "__version__", None)
        return None if version is None else str(version)

    async def answer(self, request: AgentRequest) -> AgentReply:
        # A copy, so that a function that appends to the history cannot change the case.
        request = request.model_copy(deep=True)
        try:
            if inspect.iscoroutinefunction(self._function):
                answer = self._function(request)
            else:
                answer = await _in_daemon_thread(self._function, request)
            if inspect.isawaitable(answer):
                answer = await answer
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
                raise
            log_traceback("the agent's function", error)
            raise AgentError(
                f"The agent {self._name} raised {self._describe(error)}.",
                "Mend the function, then run again.",
            ) from None
        return checked_reply({"reply": answer} if isinstance(answer, str) else answer)

    async def close(self) -> None:
        """Nothing is held open."""

    def _describe(self, error: BaseException) -> str:
        return excerpt(f"{type(error).__name__}: {error}", self._settings).rstrip(":.")


async def _in_daemon_thread(function: Callable[[AgentRequest], object], request: AgentRequest) -> Any:
    """Unlike with `asyncio.to_thread`, a call that hangs holds up neither other calls nor the exit."""
    outcome: Future[tuple[object, BaseException | None]] = Future()
    outcome.set_running_or_notify_cancel()

    def call() -> None:
        # The error travels as a value, since a future cannot carry StopIteration.
        try:
            outcome.set_result((function(request), None))
        except BaseException as error:
            outcome.set_result((None, error))

    threading.Thread(target=call, daemon=True).start()
    answer, error = await asyncio.wrap_future(outcome)
    if error is not None:
        raise error
    return answer
