"""Brings the demo up to today: its logs, and on the first start a suite, a run and a fix mark."""

from datetime import UTC, datetime, timedelta

from evalcore.demo import story
from evalcore.demo.load import refresh
from evalcore.settings import Settings
from evalcore.store.client import Store
from evalcore.store.postgres import PostgresTransport

_AUTHOR = "demo"


def prepare(settings: Settings, store: Store, transport: PostgresTransport) -> None:
    now = datetime.now(UTC)
    fixed_on = now.astimezone(settings.timezone).date() - timedelta(story.FIXED_DAYS_AGO)
    with transport.connection() as connection:
        refresh(connection, now, settings.timezone)
        # The mark moves with the logs.
        connection.execute(
            "update evalcore.fixes set fixed_on = %(day)s where author = %(author)s and fixed_on <> %(day)s",
            {"day": fixed_on, "author": _AUTHOR},
        )
        [(seeded,)] = connection.execute("select seeded from demo.clock")
    if not seeded:
        from evalcore.demo.seed import seed
        from evalcore.store.local.indexing import index_local

        index_local(store, transport)
        with transport.connection() as connection:
            # What a first start that was cut off left behind.
            connection.execute("truncate evalcore.runs, evalcore.fixes cascade")
        seed(settings, store, fixed_on, _AUTHOR)
        with transport.connection() as connection:
            connection.execute("update demo.clock set seeded = true")
