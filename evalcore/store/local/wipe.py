"""Taking deleted rows out of a local database's statistics, table files and write-ahead log."""

import time
from typing import Any

import psycopg

_TIMEOUT_SECONDS = 30
_OLDER_TRANSACTIONS = (
    "select from pg_stat_activity where backend_type = 'client backend' and xact_start < %s"
    " and pid <> pg_backend_pid()"
)


def wipe(connection: psycopg.Connection[Any]) -> None:
    """Rewrites every table, so other users of this database wait meanwhile."""
    # ANALYZE alone would keep the samples of a table or index that is now empty.
    connection.execute("delete from pg_statistic")
    connection.execute("analyze")
    _await_older_transactions(connection)
    tables = connection.execute("select relid::regclass::text from pg_stat_user_tables").fetchall()
    connection.execute(f"vacuum full pg_statistic, {', '.join(table for (table,) in tables)}".encode())

    # A checkpoint frees the log's old segments for use again, and each switch then fills one with zeros.
    connection.execute("select pg_switch_wal()")
    connection.execute("checkpoint")
    for _ in connection.execute("select from pg_ls_waldir()").fetchall():
        connection.execute("select pg_logical_emit_message(false, '', ''), pg_switch_wal()")


def _await_older_transactions(connection: psycopg.Connection[Any]) -> None:
    """A rewrite keeps the deleted rows that one of them could still see."""
    [(now,)] = connection.execute("select now()")
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while connection.execute(_OLDER_TRANSACTIONS, [now]).rowcount and time.monotonic() < deadline:
        time.sleep(0.05)
