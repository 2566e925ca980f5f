"""Files in: test cases, and logs for the local server. A file is imported whole or not at all."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from evalcore.cases import Cases, Saved
from evalcore.errors import InputError
from evalcore.models.base import Model
from evalcore.settings import Settings
from evalcore.sources import choose_source, current_source, index_local, local_server, open_store

if TYPE_CHECKING:
    import psycopg

    from evalcore.files.logs import LogKind, LogRow
    from evalcore.files.source import Upload
    from evalcore.files.times import DateOrder
    from evalcore.store.postgres import PostgresTransport

_TABLES = {"calls": "ai_call_logs", "messages": "messages", "feedback": "ai_feedback"}
# From this many rows on, unless the table is far larger, building its indexes anew is quicker.
_BULK = 50_000


class Imported(Model):
    added: int
    replaced: int
    """Rows whose id had been imported before."""


class Imports(Cases):
    def import_cases(
        self,
        file: "Path | str | Upload",
        *,
        suite: str | None = None,
        columns: Mapping[str, str | None] | None = None,
    ) -> Saved:
        """`columns` picks the header for a field, where the automatic match is not right."""
        from evalcore.files.cases import read_cases

        return self.save_cases(
            read_cases(Path(file) if isinstance(file, str) else file, columns), suite=suite
        )


def import_logs(
    settings: Settings, kind: "LogKind", file: "Path | str | Upload", *, dates: "DateOrder | None" = None
) -> Imported:
    """Load an export into the local server, apart from the demo, and open those logs from now on."""
    from evalcore.files.logs import LOG_COLUMNS, read_logs

    file = Path(file) if isinstance(file, str) else file
    if kind not in _TABLES:
        raise InputError(f"{kind!r} cannot be imported.", f"Choose from {', '.join(_TABLES)}.")
    if current_source(settings) == "connected":
        raise InputError(
            "A database is connected, and logs are never imported into it.",
            "Unset EVALCORE_DATABASE_URL, SUPABASE_URL and SUPABASE_KEY to work on imported logs.",
        )
    if settings.org_id:
        raise InputError(
            "An organisation is set, and a file of logs can hold or replace the rows of any.",
            "Import it without EVALCORE_ORG_ID.",
        )
    store = open_store(settings, "imported")
    transport = cast("PostgresTransport", store.transport)
    with closing(transport), local_server(settings.home).lock("import"):
        with transport.connection() as connection:
            with connection.transaction():
                rows = read_logs(kind, file, zone=settings.timezone, dates=dates)
                imported = _load(connection, _TABLES[kind], LOG_COLUMNS[kind], rows, file.name)
            connection.execute(f"analyze public.{_TABLES[kind]}".encode())
        index_local(store, transport)
    choose_source(settings, "imported")
    return imported


def _load(
    connection: "psycopg.Connection[Any]",
    table: str,
    columns: tuple[str, ...],
    rows: Iterator["LogRow"],
    name: str,
) -> Imported:
    def run(statement: str) -> "psycopg.Cursor[Any]":
        return connection.execute(statement.encode())

    listed = ", ".join(columns)
    run(f"create temporary table incoming (row_number integer, like public.{table}) on commit drop")
    count = 0
    with connection.cursor().copy(f"copy incoming (row_number, {listed}) from stdin".encode()) as copy:
        for number, values in rows:
            copy.write_row((number, *values))
            count += 1
    twice = run(
        "select (array_agg(row_number order by row_number))[1:2] from incoming"
        " where id in (select id from incoming group by id having count(*) > 1) group by id order by 1 limit 1"
    )
    for ((first, second),) in twice:
        raise InputError(
            f"{name}, row {second}, column 'id': row {first} has the same id.", "Remove one of the two rows."
        )
    replaced = run(f"delete from public.{table} where id in (select id from incoming)").rowcount
    if count >= _BULK and 5 * count >= run(f"select count(*) from public.{table}").fetchall()[0][0]:
        ours = f"select indexname from pg_indexes where tablename = '{table}' and indexname like 'evalcore%'"
        for (index,) in run(ours).fetchall():
            run(f"drop index public.{index}")
    run(f"insert into public.{table} ({listed}) select {listed} from incoming")
    return Imported(added=count - replaced, replaced=replaced)
