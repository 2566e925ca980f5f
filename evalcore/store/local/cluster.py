"""One data folder, and the server process on it. Callers take turns: nothing here locks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from evalcore.errors import StoreError, StoreUnavailableError
from evalcore.store.local.account import handed_over, process_options
from evalcore.store.local.programs import find_programs

SUPERUSER = "postgres"
POLL_SECONDS = 0.005
TIMEOUT_SECONDS = 120
# Letters are classed by Unicode, so that lower() folds them all; sorting stays bytewise and quick.
CHARACTER_CLASSES = {"darwin": "en_US.UTF-8", "win32": "en-US"}.get(sys.platform, "C.UTF-8")
SETTINGS = """
shared_buffers = 256MB
work_mem = 32MB
maintenance_work_mem = 256MB
random_page_cost = 1.1
jit = off
wal_level = minimal
max_wal_senders = 0
timezone = 'UTC'
# Containers give /dev/shm 64 MB, which a parallel query outgrows.
min_dynamic_shared_memory = 128MB
# Statements and their details hold people's conversations.
log_min_error_statement = panic
log_error_verbosity = terse
log_checkpoints = off
"""


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    port: int

    def is_alive(self) -> bool:
        try:
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


class Cluster:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._data = folder / "data"
        self._log = folder / "server.log"
        self._pid_file = self._data / "postmaster.pid"

    def password(self) -> str:
        return (self._folder / "password").read_text()

    def ensure_running(self, new_major: int | None) -> Running:
        """Adopt the server that is there, or start one, on a new data folder if need be."""
        if not self._data.exists():
            self._create(new_major)
        return self._await_ready() or self._start()

    def stop(self) -> None:
        running, _ = self._state()
        if running is None:
            return
        if sys.platform == "win32":
            command = [self._programs() / "pg_ctl", "kill", "INT", str(running.process.pid)]
            subprocess.run(command, check=False)
        else:
            with suppress(psutil.NoSuchProcess):
                running.process.send_signal(signal.SIGINT)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while running.is_alive() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)

    def _programs(self) -> Path:
        return find_programs(int((self._data / "PG_VERSION").read_text()))

    def _create(self, major: int | None) -> None:
        initdb = find_programs(major) / "initdb"
        for abandoned in self._folder.glob("draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=self._folder))
        try:
            with (self._folder / "password").open("w") as password:
                password.write(secrets.token_hex(24))
                password.flush()
                os.fsync(password.fileno())
            shutil.copy(self._folder / "password", draft)
            with handed_over(draft) as (path, descriptors):
                options = [
                    f"--pgdata={path / 'data'}",
                    f"--username={SUPERUSER}",
                    f"--pwfile={path / 'password'}",
                    "--auth=scram-sha-256",
                    "--encoding=UTF8",
                    "--locale=C",
                    f"--lc-ctype={CHARACTER_CLASSES}",
                ]
                done = subprocess.run(
                    [initdb, *options], capture_output=True, **process_options(*descriptors)
                )
            if done.returncode:
                raise self._failure("could not be set up", done.stderr)
            with (draft / "data" / "postgresql.conf").open("a") as settings:
                settings.write(SETTINGS)
            (draft / "data").rename(self._data)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _name(self) -> str:
        """Shows in each of the server's processes, and differs for a copy of the folder."""
        status = self._data.stat()
        return f"evalcore-{status.st_dev}-{status.st_ino}-server"

    def _state(self) -> tuple[Running | None, str]:
        """The server that the pid file names, if that is truly this folder's, and what it is doing."""
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            pid, _, _, port, _, _, _, status = self._pid_file.read_text(errors="replace").splitlines()
            process = psutil.Process(int(pid))
            if self._name() in " ".join(process.cmdline()):
                return Running(process, int(port)), status.strip()
        return None, ""

    def _await_ready(self, launched: subprocess.Popen[bytes] | None = None) -> Running | None:
        """None once it is clear that no server is on its way."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            running, status = self._state()
            if status == "ready":
                return running
            if running is None and (launched is None or launched.returncode is not None):
                return None
            time.sleep(POLL_SECONDS)
        raise StoreUnavailableError(
            f"The local database is not ready after {TIMEOUT_SECONDS} seconds.",
            f"It may be recovering from a crash: see {self._log}, and try again.",
        )

    def _start(self) -> Running:
        options = ["-h", "127.0.0.1", "-p", str(free_port()), "-k", "", f"--cluster_name={self._name()}"]
        command: list[Path | str] = [self._programs() / "postgres", *options]
        if sys.platform == "win32":
            # postgres refuses an administrator's rights, and pg_ctl starts it without them.
            command = [self._programs() / "pg_ctl", "start", "-o", subprocess.list2cmdline(options)]
        with (self._folder / "server.lock").open("w") as lock_file:
            self._kill_leftovers(lock_file)
            # A copy made by a backup tool may have wider rights than PostgreSQL accepts.
            self._data.chmod(0o700)
            with handed_over(self._data) as (path, descriptors), self._log.open("wb") as log:
                launched = subprocess.Popen(
                    [*command, "-D", path],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    # Out of reach of the terminal's Ctrl-C, as other processes may be using it.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                    **process_options(lock_file.fileno(), *descriptors),
                )
        threading.Thread(target=launched.wait, daemon=True).start()
        if running := self._await_ready(launched):
            return running
        raise self._failure("did not start", self._log.read_bytes())

    def _kill_leftovers(self, lock_file: IO[str]) -> None:
        """End the processes that a killed server left, and take the lock that all its processes inherit."""
        if not self._pid_file.exists() and _try_lock(lock_file):
            return
        name = self._name()
        for process in psutil.process_iter(["name", "cmdline"]):
            title = " ".join(process.info["cmdline"] or [])
            if name in title and (process.info["name"] or "").startswith("postgres"):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        deadline = time.monotonic() + 5
        while not _try_lock(lock_file) or self._started_by_hand():
            if time.monotonic() > deadline:
                raise StoreUnavailableError(
                    f"A PostgreSQL that was started by hand or in another container is using {self._data}.",
                    "Stop it, or set EVALCORE_HOME to another folder.",
                )
            time.sleep(POLL_SECONDS)
        # PostgreSQL would take any process that has the old number now for a running server.
        self._pid_file.unlink(missing_ok=True)

    def _started_by_hand(self) -> bool:
        with suppress(OSError, ValueError, psutil.Error):
            pid, folder, *_ = self._pid_file.read_text(errors="replace").splitlines()
            process = psutil.Process(int(pid))
            alive = process.name().startswith(("postgres", "postmaster")) and process.cmdline()
            return bool(alive) and self._data.samefile(folder)
        return False

    def _failure(self, what: str, output: bytes) -> StoreError:
        last_lines = " ".join(output.decode(errors="replace").splitlines()[-4:]).rstrip(".")
        return StoreError(
            f"The local database {what}: {last_lines}.",
            f"Check that {self._folder} is writable and its disk has room, or set EVALCORE_HOME elsewhere.",
        )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _try_lock(lock_file: IO[str]) -> bool:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True
