"""What both transports share: their interface, their limits, and what the database's errors mean."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from evalcore.errors import (
    EvalcoreError,
    InputError,
    NotFoundError,
    SetupNeededError,
    StoreError,
    StoreUnavailableError,
)

STATEMENT_SECONDS = 8
# A working database answers well within this, if only to say that the statement timed out.
SILENCE_SECONDS = 10
# For each process; a background worker adds one.
CONNECTIONS = 3

_OWN_ERRORS: dict[str, type[EvalcoreError]] = {
    "input": InputError,
    "not_found": NotFoundError,
    "setup": SetupNeededError,
    "store": StoreError,
}
SECRET_KEY = "Set SUPABASE_KEY to the project's secret key (sb_secret_…, or the older service_role key)."


class Transport(Protocol):
    """Safe to share between threads. Failures are raised as `EvalcoreError`."""

    def call(self, function: str, args: str) -> Any:
        """Run `public.<function>(args)` in a transaction of its own, and give the JSON that it returns."""

    def close(self) -> None: ...


class SilenceError(StoreUnavailableError):
    def __init__(self) -> None:
        super().__init__(
            "The database did not answer in time.",
            "Check its address, and that it is running and not paused or overloaded; then try again.",
        )


class Slots:
    """Lets a few requests through at a time, and keeps the others from queueing for a silent database."""

    def __init__(self) -> None:
        self._free = threading.BoundedSemaphore(CONNECTIONS)
        self._silent_at = float("-inf")

    @contextmanager
    def take(self) -> Iterator[None]:
        asked_at = time.monotonic()
        if not self._free.acquire(timeout=SILENCE_SECONDS):
            raise SilenceError
        try:
            # A page's next query follows at once, and would wait all over again.
            if asked_at < self._silent_at + 1:
                raise SilenceError
            try:
                yield
            except SilenceError:
                self._silent_at = time.monotonic()
                raise
        finally:
            self._free.release()


def explained(code: str, message: str, detail: str | None = None, hint: str | None = None) -> EvalcoreError:
    """An SQLSTATE or PostgREST code as a cause and a remedy. `detail` may quote a row, so it is never shown."""
    if code == "22023" and detail in _OWN_ERRORS and hint:
        return _OWN_ERRORS[detail](message, hint)
    reason = message[:300].rstrip(".")
    if code == "PGRST202" or (code == "42883" and "evalcore_" in message):
        return SetupNeededError("evalcore is not set up in this database.", "Run `evalcore setup`.")
    if code in ("42703", "42P01", "42883", "42P13", "42804", "42846", "3F000"):
        return SetupNeededError(
            f"A table has changed since evalcore was set up ({reason}).",
            "Run `evalcore setup` again; `evalcore doctor` says what changed.",
        )
    if code == "PGRST106":
        return StoreError(
            "The project's API does not serve the schema public.",
            "Add it to the exposed schemas, or connect with EVALCORE_DATABASE_URL.",
        )
    if code == "42501":
        return _denied(reason)
    if code == "57014" or "statement timeout" in message:
        return StoreUnavailableError(
            f"The database took more than {STATEMENT_SECONDS} s and gave up.",
            "Choose a shorter window, or add the optional indexes with `evalcore setup --indexes`.",
        )
    if code == "53100":
        return StoreUnavailableError(
            "The database's disk is full, so nothing was written.", "Make room on it."
        )
    if code == "0A000" and "during recovery" in message:
        return StoreError(
            "This is a read replica, and its API does not take evalcore's requests.",
            "Set SUPABASE_URL to the primary's URL. To only read the replica, use EVALCORE_DATABASE_URL.",
        )
    if code == "25006":
        return StoreUnavailableError(
            "The database is read-only, so nothing was written.",
            "Connect to the primary and not to a replica, and check that its disk is not full.",
        )
    if code.startswith(("08", "40", "53", "55P03", "57P", "PGRST00")):
        return StoreUnavailableError(
            f"The database is busy or restarting ({reason}).", "Try again in a moment."
        )
    if code.startswith(("22", "23")):
        return StoreError(
            f"A value does not fit its column, so nothing was written ({reason}).",
            "Change the value, or give that column a default or a wider type. "
            "If a table has changed, run `evalcore setup` again.",
        )
    return StoreError(
        f"The database failed ({reason}).", "Run `evalcore doctor`, and see the database's log."
    )


def _denied(reason: str) -> StoreError:
    if "row-level security" in reason:
        return StoreError(
            f"Row-level security shuts this key or role out ({reason}).",
            "Use the project's secret key, or connect as the tables' owner or a role with BYPASSRLS.",
        )
    if reason.startswith(("must be owner", "permission denied for database", "permission denied to create")):
        return StoreError(
            f"This role may not set evalcore up ({reason}).",
            "Connect as the role that owns your tables; on Supabase that is `postgres`.",
        )
    if "for function" in reason or reason.endswith("schema evalcore"):
        return StoreError(
            "This key or role may not use evalcore's functions.",
            f"{SECRET_KEY} With EVALCORE_DATABASE_URL, connect as the role that ran `evalcore setup`.",
        )
    return StoreError(
        f"The database refused ({reason}).", "`evalcore doctor` gives the GRANT that is missing."
    )
