"""The app as a running server, and a way to wait for its pages."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import platformdirs

from evalcore.store.local.cluster import free_port
from tests.parts.node import TOOLS

EVALCORE_UI = (Path(sys.executable).with_name("evalcore"), "ui")
_SETTINGS = re.compile("(EVALCORE|SUPABASE|OPENAI|STREAMLIT)_|(WAYLAND_)?DISPLAY$|BROWSER$")
_WATCH_RUNS = Path(__file__).with_name("watch_runs.js").read_text(encoding="utf-8")


@dataclass
class RunningApp:
    url: str
    process: subprocess.Popen
    log_file: Path

    def log(self):
        return self.log_file.read_text(encoding="utf-8", errors="replace")


@contextmanager
def running_app(environment, *, cwd, args=(), command=EVALCORE_UI, port=None, port_option="--port"):
    """Start `evalcore ui` and wait for its first answer. EVALCORE_HOME is `cwd`/home unless given.

    With `port_option=None` the app picks its own port, which is read from what it prints.
    """
    inherited = {name: value for name, value in os.environ.items() if not _SETTINGS.match(name)}
    # The developer's own ~/.streamlit/secrets.toml may name a production database.
    user = {"HOME": TOOLS / "home", "XDG_CACHE_HOME": platformdirs.user_cache_path()}
    given = user | {"EVALCORE_HOME": Path(cwd) / "home"} | environment
    port = (port or free_port()) if port_option else None
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "app.log").open("wb") as log:
        process = subprocess.Popen(
            [*command, *([port_option, str(port)] if port else []), *args],
            cwd=cwd,
            env=inherited | {name: str(value) for name, value in given.items()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            app = RunningApp(f"http://127.0.0.1:{port}" if port else "", process, Path(log.name))
            _await_answer(app)
            yield app
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def settle(page, *, after=None, timeout=60):
    """Wait until the page has run and is painted; fail if it shows an exception.

    Call it after `goto` and after each action. Sliders and selections in tables and charts ask for their
    rerun a moment later: pass such an action as `after`, and a new run is waited for.
    """
    runs = 0
    if after:
        runs = page.evaluate(f"({_WATCH_RUNS})().finished") + 1
        after()
    page.wait_for_function(
        f"runs => ({_WATCH_RUNS})().settled(runs)", arg=runs, polling="raf", timeout=timeout * 1000
    )
    shown = page.get_by_test_id("stException").all_inner_texts()
    assert not shown, f"The page shows an exception; the app's log has its traceback: {shown}"


def _await_answer(app):
    deadline = time.monotonic() + 60
    with httpx.Client(trust_env=False, timeout=60) as client:
        while app.process.poll() is None and time.monotonic() < deadline:
            if not app.url and (printed := re.search(r"http://\S+:\d+(?= )", app.log())):
                app.url = printed[0]
            try:
                # The health check runs no page, so a test's first visit is still the app's first.
                if app.url and client.get(f"{app.url}/_stcore/health").is_success:
                    return
            except httpx.TransportError:
                pass
            time.sleep(0.02)
    raise AssertionError(f"The app did not start (exit status {app.process.poll()}):\n{app.log()}")
