"""Loading exported logs into the local server. Files are imported whole or not at all."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import Field

from evalcore.admin.sources import choose_source, current_source, local_server, open_store
from evalcore.display.wording import counted
from evalcore.errors import InputError
from evalcore.models.base import Model
from evalcore.models.log_fields import LogKind
from evalcore.settings import Settings

if TYPE_CHECKING:
    import psycopg

    from evalcore.files.logs import LogRows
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
    notices: list[str] = Field(default_factory=list)
    """What was left out of the file."""


def import_logs(
    settings: Settings, kind: LogKind, file: "Path | str | Upload", *, dates: "DateOrder | None" = None
) -> Imported:
    """Load an export into the local server, apart from the demo, and open those logs from now on."""
    return import_log_files(settings, {kind: file}, dates=dates)[kind]


def import_log_files(
    settings: Settings, files: Mapping[LogKind, "Path | str | Upload"], *, dates: "DateOrder | None" = None
) -> dict[LogKind, Imported]:
    """The same for a file of each kind: all of them, or none."""
    from evalcore.files.logs import LOG_COLUMNS, read_logs
    from evalcore.store.local.wipe import wipe

    if unknown := files.keys() - _TABLES.keys():
        raise InputError(f"{unknown.pop()!r} cannot be imported.", f"Choose from {', '.join(_TABLES)}.")
    imported = {}
    with _imported_logs(settings) as connection:
        with connection.transaction():
            for kind, given in files.items():
                file = Path(given) if isinstance(given, str) else given
                rows = read_logs(kind, file, zone=settings.timezone, dates=dates)
                imported[kind] = _load(connection, _TABLES[kind], LOG_COLUMNS[kind], rows, file.name)
            [(erased,)] = connection.execute("select evalcore.forget_reimported()")
        if erased:
            wipe(connection)
            imported[kind].notices.append(f"Left out: {counted(erased, 'row')} that had been erased.")
    choose_source(settings, "imported")
    return imported


def remove_logs(settings: Settings) -> None:
    """Remove all imported logs, and what a model made of them. Cases and runs stay."""
    from evalcore.store.local.wipe import wipe

    tables = ", ".join(f"public.{table}" for table in _TABLES.values())
    with _imported_logs(settings) as connection:
        connection.execute(f"truncate {tables}, evalcore.diagnoses, evalcore.embeddings".encode())
        wipe(connection)


@contextmanager
def _imported_logs(settings: Settings) -> Iterator["psycopg.Connection[Any]"]:
    """A connection on which to change them, for one process at a time."""
    from evalcore.store.local.indexing import index_local

    if current_source(settings) == "connected":
        raise InputError(
            "A database is connected, and logs are never imported into it.",
            "Unset EVALCORE_DATABASE_URL, SUPABASE_URL and SUPABASE_KEY to work on imported logs.",
        )
    if settings.org_id:
        raise InputError(
            "An organisation is set, and imported logs can hold the rows of any.",
            "Unset EVALCORE_ORG_ID.",
        )
    store = open_store(settings, "imported")
    transport = cast("PostgresTransport", store.transport)
    with closing(transport), local_server(settings.home).lock("import"):
        with transport.connection() as connection:
            yield connection
        index_local(store, transport)


def _load(
    connection: "psycopg.Connection[Any]",
    table: str,
    columns: tuple[str, ...],
    rows: "LogRows",
    name: str,
) -> Imported:
    def run(statement: str) -> "psycopg.Cursor[Any]":
        return connection.execute(statement.encode())

    listed = ", ".join(columns)
    run(f"create temporary table incoming (row_number integer, like public.{table})")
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
    if count >= _BULK and 5 * count >= run(f"select count(*) from public.{table}").fetchall()[0][0]:
        ours = f"select indexname from pg_indexes where tablename = '{table}' and indexname like 'evalcore%'"
        for (index,) in run(ours).fetchall():
            run(f"drop index public.{index}")
    # A column that the file lacks stays as it is.
    changes = ", ".join(f"{column} = incoming.{column}" for column in rows.columns)
    replaced = run(f"update public.{table} t set {changes} from incoming where t.id = incoming.id").rowcount
    run(
        f"insert into public.{table} ({listed}) select {listed} from incoming"
        f" where not exists (select from public.{table} t where t.id = incoming.id)"
    )
    run(f"drop table incoming; analyze public.{table}")
    return Imported(added=count - replaced, replaced=replaced, notices=rows.notices)
