"""Which database the settings name, and opening it: the team's, or the local server's demo or imported logs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from evalcore.agents.protocol import Agent
from evalcore.errors import UNUSABLE_HOME, InputError, SetupNeededError, StoreError
from evalcore.scope import Source
from evalcore.settings import Settings
from evalcore.store.api import admin as api
from evalcore.store.client import Store
from evalcore.store.script import setup_script
from evalcore.store.transport import Transport

if TYPE_CHECKING:
    from evalcore.store.local.server import LocalServer


def current_source(settings: Settings) -> Source:
    if settings.database_url or settings.supabase_url:
        return "connected"
    with _marker(settings) as marker:
        return "imported" if marker.exists() else "demo"


def choose_source(settings: Settings, source: Source) -> None:
    """Remember whether the demo or the imported logs are open, for the app and the commands alike."""
    if "connected" in (source, current_source(settings)):
        raise InputError(
            "The settings alone decide whether a connected database is open.",
            "Set or unset EVALCORE_DATABASE_URL, or SUPABASE_URL and SUPABASE_KEY.",
        )
    with _marker(settings) as marker:
        if source == "imported":
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
        else:
            marker.unlink(missing_ok=True)


def open_store(settings: Settings, source: Source) -> Store:
    """A local source is started and set up here. A connected one is not contacted yet."""
    if source == "connected":
        return Store(_connected(settings), settings.timezone, settings.org_id)
    from evalcore.store.local.indexing import index_local
    from evalcore.store.postgres import PostgresTransport

    server = local_server(settings.home)
    transport = PostgresTransport(
        partial(server.url, source), "Try again in a moment, and check that EVALCORE_HOME's disk has room."
    )
    with server.lock(f"setup-{source}"):
        store = Store(transport, settings.timezone)
        try:
            status = api.status(store)
        except SetupNeededError:
            with transport.connection() as connection:
                connection.execute(setup_script(local=True).encode())
            status = api.status(store)
        # An upgrade can leave an index that no longer fits.
        if any(index.replaces for index in status.missing_indexes):
            index_local(store, transport)
        if source == "demo":
            from evalcore.demo.prepare import prepare

            prepare(settings, store, transport)
    return Store(transport, settings.timezone, settings.org_id)


def own_agent(settings: Settings, source: Source) -> Callable[[Settings], Agent] | None:
    """The demo has an agent of its own, unless the settings name another or other documents."""
    if source != "demo" or settings.agent not in (None, "builtin") or settings.documents:
        return None
    from evalcore.demo.agent import demo_agent

    return demo_agent


@cache
def local_server(home: Path) -> "LocalServer":
    """One for each process, which keeps the server running until the process ends."""
    from evalcore.store.local.server import LocalServer

    return LocalServer(home)


def _connected(settings: Settings) -> Transport:
    if settings.database_url:
        from evalcore.store.postgres import PostgresTransport

        return PostgresTransport(settings.database_url.get_secret_value)
    if settings.supabase_url and settings.supabase_key:
        from evalcore.store.rpc import RpcTransport

        return RpcTransport(settings.supabase_url, settings.supabase_key.get_secret_value())
    raise InputError(
        "No database is connected.", "Set EVALCORE_DATABASE_URL, or SUPABASE_URL and SUPABASE_KEY."
    )


@contextmanager
def _marker(settings: Settings) -> Iterator[Path]:
    try:
        yield settings.home.expanduser() / "imported-logs-are-open"
    except OSError as error:
        raise StoreError(
            f"The folder {settings.home} cannot be used: {error.strerror}.", UNUSABLE_HOME
        ) from None
