"""Sharing one local server between threads and processes: the first user starts it, the last stops it."""

import atexit
import os
import signal
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from urllib.parse import quote

import psycopg
from filelock import BaseFileLock, FileLock, Timeout
from psycopg import sql

from evalcore.errors import UNUSABLE_HOME, StoreError, StoreUnavailableError
from evalcore.store.local.cluster import SUPERUSER, Cluster, Running

_EXISTS = "select from pg_database where datname = %s"


class LocalServer:
    """One user of the PostgreSQL in `home`. `major` chooses the version of a new data folder only."""

    def __init__(self, home: Path, *, major: int | None = None) -> None:
        self._folder = home.expanduser().absolute() / "postgres"
        self._major = major
        self._cluster = Cluster(self._folder)
        self._mutex = threading.RLock()
        self._owner = os.getpid()
        self._hold: BaseFileLock | None = None
        self._running: Running | None = None
        self._urls: dict[str, str] = {}

    def url(self, database: str) -> str:
        """Where to connect now. Starts the server and creates the database if needed; holds a password."""
        with self._mutex:
            if not (self._running and self._running.is_alive() and database in self._urls):
                with self.lock("start-stop"), self._as_store_errors():
                    self._take_hold()
                    running = self._cluster.ensure_running(self._major)
                    if running != self._running:
                        self._running, self._urls = running, {}
                    self._create_database(running, database)
                    self._urls[database] = self._url(running, database)
            return self._urls[database]

    def has(self, database: str) -> bool:
        """Whether it has been made. Where nothing has, no server is started."""
        if not (self._folder / "data").exists():
            return False
        with self._as_store_errors(), psycopg.connect(self.url("postgres"), connect_timeout=10) as admin:
            return bool(admin.execute(_EXISTS, [database]).rowcount)

    def close(self) -> None:
        """End this user's hold, and stop the server if it was the last. A later `url` holds it anew."""
        # A forked child inherits this object and the exit hook, but not the hold.
        if os.getpid() != self._owner:
            return
        with self._mutex:
            hold, self._hold, self._running = self._hold, None, None
            if hold is None:
                return
            atexit.unregister(self.close)
            if not self._folder.exists():
                hold.release()
                return
            with self.lock("start-stop"), self._as_store_errors():
                hold.release()
                if not self._in_use():
                    self._cluster.stop()

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Take turns with every other thread and process on this home. Not re-entrant."""
        lock = FileLock(self._folder / "locks" / f"{quote(name, safe='')}.lock")
        with self._as_store_errors():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A restored copy may have lost the rights that keep the password private.
            self._folder.chmod(0o700)
            lock.acquire(poll_interval=0.01)
        try:
            yield
        finally:
            lock.release()

    def _take_hold(self) -> None:
        """A hold keeps the server running. It is a file lock, which the system frees even after a crash."""
        if self._hold is None:
            hold = FileLock(self._folder / "users" / uuid.uuid4().hex, thread_local=False)
            hold.acquire()
            self._hold = hold
            atexit.register(self.close)
            _exit_cleanly_on_signals()

    def _in_use(self) -> bool:
        for path in self._folder.glob("users/*"):
            try:
                FileLock(path).acquire(blocking=False).lock.release()
            except Timeout:
                return True
            path.unlink(missing_ok=True)
        return False

    def _url(self, running: Running, database: str) -> str:
        # Spelled out, so that PG* variables meant for another server have no say.
        options = "hostaddr=127.0.0.1&sslmode=disable&gssencmode=disable&channel_binding=disable"
        address = f"{SUPERUSER}:{self._cluster.password()}@127.0.0.1:{running.port}"
        return f"postgresql://{address}/{quote(database, safe='')}?{options}"

    def _create_database(self, running: Running, database: str) -> None:
        with psycopg.connect(self._url(running, "postgres"), autocommit=True, connect_timeout=10) as admin:
            if not admin.execute(_EXISTS, [database]).rowcount:
                admin.execute(sql.SQL("create database {}").format(sql.Identifier(database)))

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"The local database cannot use {error.filename or self._folder}: {error.strerror or error}.",
                UNUSABLE_HOME,
            ) from None
        except psycopg.Error as error:
            raise StoreUnavailableError(
                f"The local database did not answer as it should: {str(error).splitlines()[0]}.",
                f"Check that its disk has room and try again; {self._folder / 'server.log'} may say more.",
            ) from None


def _exit_cleanly_on_signals() -> None:
    """Left to their default, these signals end Python without running its exit hooks."""

    def leave(number: int, _frame: FrameType | None) -> None:
        signal.signal(number, signal.SIG_DFL)
        sys.exit(128 + number)

    for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(number) == signal.SIG_DFL:
            with suppress(ValueError):  # Only the main thread may set a handler.
                signal.signal(number, leave)
