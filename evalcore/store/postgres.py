"""The transport for a direct connection, to any PostgreSQL 15 or newer."""

import re
import selectors
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_attempts, conninfo_to_dict

from evalcore.debug_log import timed
from evalcore.errors import InputError, StoreError, StoreUnavailableError
from evalcore.store.transport import SILENCE_SECONDS, STATEMENT_SECONDS, SilenceError, Slots, explained

_CHECK_URL = "Check EVALCORE_DATABASE_URL, and that the server is running."
# libpq's message may quote a part of the URL, which holds the password. The first pattern that fits counts.
_REASONS = {
    "(?i)too many authentication": "the pooler is locking this machine out for a while, after wrong passwords",
    "(?i)circuit ?breaker": "the pooler has stopped trying the database for a while",
    "(?i)tenant(/| or )user": "the pooler does not know the user (Supabase's is postgres.<project ref>), "
    "or the project is paused or behind another pooler host",
    "(?i)too many|max client|max pools|connection slots": "it has no connection to spare",
    "password": "it does not accept the user or password",
    "does not exist": "the database or the user does not exist",
    "permission denied": "the user may not connect to this database",
    "pg_hba|allow_list": "it does not let this user in from this machine",
    "resolve host": "its host name is unknown (Supabase's direct host needs IPv6; its pooler does not)",
    "refused": "nothing listens on that host and port",
    "unreachable": "there is no route to it (Supabase's direct host needs IPv6; its pooler does not)",
    "timeout": "it did not answer in time",
    "system is": "it is starting or stopping",
    "SSL": "the TLS settings do not match",
}
# Options for Prisma and other clients, which libpq refuses. None of them protects the connection.
_OTHER_CLIENTS_OPTION = re.compile(
    "(?<=[?&])(pgbouncer|schema|connection_limit|(pool|socket)_timeout|statement_cache_size|supa|uselibpqcompat)"
    "=[^&@]*(&|$)"
)


class _Connection(psycopg.Connection[Any]):
    """A frozen server keeps its connections open and enforces no limit, so the client must give up."""

    silence_limit: float | None = None
    timed_out = False

    def wait(self, gen: PQGen[Any], *args: Any, **options: Any) -> Any:
        return super().wait(
            self._with_silence_limit(gen, self.silence_limit) if self.silence_limit else gen, *args, **options
        )

    def _with_silence_limit(self, steps: PQGen[Any], silence_limit: float) -> PQGen[Any]:
        last_activity = time.monotonic()
        try:
            waiting_for = next(steps)
            while True:
                if ready := (yield waiting_for):
                    last_activity = time.monotonic()
                elif time.monotonic() > last_activity + silence_limit:
                    self.timed_out = True
                    with socket.socket(fileno=socket.dup(self.fileno())) as duplicate, suppress(OSError):
                        duplicate.shutdown(socket.SHUT_RDWR)
                waiting_for = steps.send(ready)
        except StopIteration as done:
            return done.value


class PostgresTransport:
    """`url` is asked at every new connection, since the local server may have moved."""

    def __init__(self, url: Callable[[], str], if_unreachable: str = _CHECK_URL) -> None:
        self._url = url
        self._if_unreachable = if_unreachable
        self._idle: list[_Connection] = []
        self._slots = Slots()

    def call(self, function: str, args: str) -> Any:
        # One round trip, and nothing that outlasts the transaction, as a pooler in transaction mode requires.
        # `args` is bound, since the server's log keeps the whole text of a statement that fails.
        with self.connection(function, silence_limit=SILENCE_SECONDS) as connection:
            with connection.pipeline():
                connection.execute(
                    "select set_config('statement_timeout', %s, true)", [f"{STATEMENT_SECONDS}s"]
                )
                cursor = connection.execute(
                    sql.SQL("select public.{}(%s)").format(sql.Identifier(function)), [args]
                )
            return cursor.fetchall()[0][0]

    @contextmanager
    def connection(
        self, name: str = "direct SQL", *, silence_limit: float | None = None
    ) -> Iterator[psycopg.Connection[Any]]:
        """In autocommit mode, with errors raised as `EvalcoreError`. `name` is for the debug log."""
        with timed(f"database {name}"), self._slots.take():
            connection = self._take()
            connection.silence_limit = silence_limit
            try:
                yield connection
            except psycopg.Error as error:
                if connection.timed_out:
                    raise SilenceError from None
                if error.sqlstate is None and isinstance(error, psycopg.OperationalError):
                    raise StoreUnavailableError(
                        "The connection to the database broke.", "Try again in a moment."
                    ) from None
                diagnostics = error.diag
                raise explained(
                    error.sqlstate or "",
                    diagnostics.message_primary or str(error),
                    diagnostics.message_detail,
                    diagnostics.message_hint,
                ) from None
            finally:
                if connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
                    self._idle.append(connection)
                else:
                    connection.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> _Connection:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return self._connect()
            # An idle connection is only readable if the server has closed it, so this needs no round trip.
            with selectors.DefaultSelector() as selector:
                selector.register(connection.fileno(), selectors.EVENT_READ)
                if not selector.select(0):
                    return connection
            connection.close()

    def _connect(self) -> _Connection:
        url = _well_formed(_OTHER_CLIENTS_OPTION.sub("", self._url()))
        try:
            connection = _Connection.connect(
                url,
                autocommit=True,
                prepare_threshold=None,
                client_encoding="UTF8",
                fallback_application_name="evalcore",
                # libpq applies it to each of the host's addresses in turn.
                connect_timeout=max(2, STATEMENT_SECONDS // len(conninfo_attempts(conninfo_to_dict(url)))),
                keepalives_idle=10,
                keepalives_interval=3,
                tcp_user_timeout=15_000,
            )
        except psycopg.errors.ConnectionTimeout:
            raise SilenceError from None
        except psycopg.OperationalError as error:
            reason = next((f": {text}" for sign, text in _REASONS.items() if re.search(sign, str(error))), "")
            raise StoreUnavailableError(
                f"The database cannot be reached{reason}.", self._if_unreachable
            ) from None
        except (psycopg.Error, UnicodeError):
            raise _malformed() from None
        if connection.info.server_version < 150000:
            connection.close()
            raise StoreError("This PostgreSQL is older than version 15.", "Upgrade it to 15 or newer.")
        if connection.info.parameter_status("server_encoding") != "UTF8":
            connection.close()
            raise StoreError("This database's encoding is not UTF-8.", "Connect to one that has it.")
        return connection


def _well_formed(url: str) -> str:
    """A bare @ or / in the password would make a part of it the host name, and send that to a name server."""
    with suppress(psycopg.Error, UnicodeError):
        parts = conninfo_to_dict(url)
        place = f"{parts.get('host', '')} {parts.get('dbname', '')}"
        if "@" not in place and re.fullmatch("[0-9,]*", str(parts.get("port", ""))):
            return url
    raise _malformed()


def _malformed() -> InputError:
    return InputError(
        "EVALCORE_DATABASE_URL is not a PostgreSQL address.",
        "Write it as postgresql://user:password@host:5432/database, with the password percent-encoded "
        "and only options that libpq knows.",
    )
