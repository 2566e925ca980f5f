"""Serve the Streamlit app in this process."""

import errno
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from evalcore.errors import InputError
from evalcore.settings import Settings, is_loopback, secrets_files


def launch(settings: Settings, *, port: int | None, host: str | None, open_browser: bool) -> None:
    """Serve until Ctrl-C or a signal. Without a port, the first free one from 8501 is taken.

    Call it from the main thread; it ends in `SystemExit`, so that exit hooks run.
    """
    host = (host or "127.0.0.1").strip("[]")
    script = _find_app()
    _check_address(host, port)
    _exit_on_signals()

    import streamlit as st

    @asynccontextmanager
    async def lifespan(_app: st.App) -> AsyncIterator[None]:
        # Streamlit has just copied secrets.toml over the environment, which must win as in a command.
        os.environ.update(settings.as_environment())
        url = _url(host, st.get_option("server.port"))
        print(f"evalcore is running at {url} (Ctrl-C stops it)", file=sys.stderr)
        if settings.sign_in is None and not is_loopback(host):
            print("It shows no data until EVALCORE_SIGN_IN is set to oidc, proxy or off.", file=sys.stderr)
        threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
        if open_browser and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[url], name="browser", daemon=True).start()
        yield

    # Streamlit looks for .streamlit/config.toml beside the program that it finds here.
    sys.argv = [str(script)]
    st.App(script, lifespan=lifespan).run(config=_options(settings, host, port))


def _find_app() -> Path:
    package = Path(__file__).resolve().parents[1]
    for folder in (package / "_app", package.parent):
        # A stray app.py in site-packages has no config beside it.
        if (folder / "app.py").is_file() and (folder / ".streamlit" / "config.toml").is_file():
            return folder / "app.py"
    raise InputError(f"The app's pages are missing from {package}.", "Install evalcore again.")


def _options(settings: Settings, host: str, port: int | None) -> dict[str, Any]:
    options: dict[str, Any] = {
        "server.address": host,
        "server.headless": True,
        "logger.hideWelcomeMessage": True,
        # The files that the commands read, and not one that lies beside app.py in a checkout.
        "secrets.files": [str(path) for path in secrets_files()],
    }
    if port is not None:
        options["server.port"] = port
    if "STREAMLIT_LOGGER_LEVEL" not in os.environ:
        options["logger.level"] = "warning"
    # A team's visitors use a name that we cannot know; sign-in guards the app in its place.
    shared = settings.sign_in in ("oidc", "proxy") or not is_loopback(host)
    if not os.environ.get("STREAMLIT_SERVER_ALLOWED_HOSTS"):
        options["server.allowedHosts"] = ["*"] if shared else ["localhost", "127.0.0.1", "::1", host]
    return options


def _check_address(host: str, port: int | None) -> None:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"{port} is not a port.", "Give --port a number up to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port or 0), family=family).close()
    except (OSError, TypeError) as error:  # A name that cannot be encoded is a TypeError.
        code = getattr(error, "errno", None)
        if code in (errno.EADDRINUSE, errno.EACCES):
            state = "already in use" if code == errno.EADDRINUSE else "reserved by the system"
            raise InputError(
                f"Port {port} is {state}.", "Name another with --port, or leave --port out to get a free one."
            ) from None
        raise InputError(
            f"{host} is not an address of this machine.", "Give --host one that is, or 0.0.0.0 for all."
        ) from None


def _exit_on_signals() -> None:
    """Left to their default, SIGTERM and a closed terminal would skip the hook that stops PostgreSQL."""

    def leave(_number: int, _frame: FrameType | None) -> None:
        sys.exit(0)

    # The web server takes these two over, stops in order, and then passes them on to us.
    signal.signal(signal.SIGINT, leave)
    signal.signal(signal.SIGTERM, leave)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def _url(host: str, port: int) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )


def _warm_up() -> None:
    from evalcore.ui.warm import warm_up

    warm_up()
