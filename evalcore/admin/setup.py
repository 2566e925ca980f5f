"""Setting evalcore up in a team's database, adding the optional indexes, and taking it all out again."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from evalcore.errors import InputError
from evalcore.models.base import Model
from evalcore.scope import Scope
from evalcore.store import indexes, script
from evalcore.store.indexes import Cost, Index
from evalcore.store.mapping import read_mapping
from evalcore.store.status import Status

if TYPE_CHECKING:
    from evalcore.store.postgres import PostgresTransport


REMOVED = (
    "the schema evalcore, with every run, result, verdict, suite, check, reference, fix mark and model diagnosis",
    "the functions public.evalcore_*",
    "the optional indexes named evalcore_*",
)


class IndexPlan(Model):
    indexes: list[Index]
    cost: Cost
    sql: str
    """To run one statement at a time, outside a transaction."""


def setup_sql(mapping: Path | None = None) -> str:
    """The script to paste into Supabase's SQL editor or to save as a migration."""
    return script.setup_script(read_mapping(mapping) if mapping else "")


def removal_sql(org: str | None) -> str:
    if org:
        raise InputError(
            "An organisation is set, and removing evalcore would delete the results of all.",
            "Unset EVALCORE_ORG_ID first.",
        )
    return script.removal_script()


def set_up(scope: Scope, mapping: Path | None = None) -> Status:
    """Safe to repeat. Without a mapping file, the last one given stays in force."""
    if scope.source == "connected":
        _execute(scope, setup_sql(mapping))
    elif mapping:
        raise _local("needs no mapping")
    return scope.status()


def index_plan(scope: Scope) -> IndexPlan:
    status = scope.status()
    missing = [index for index in status.missing_indexes if index.buildable]
    steps = [step for index in missing for step in index.statements(status.trigram_schema)]
    steps += [f"analyze {table}" for table in sorted({index.table for index in missing})]
    cost = indexes.cost_of(missing, status.estimated_rows)
    return IndexPlan(indexes=missing, cost=cost, sql="".join(f"{step};\n" for step in steps))


def build_indexes(scope: Scope, starting: Callable[[Index], object] = lambda index: None) -> None:
    """Concurrently, so that the agent's writes are never blocked."""
    indexes.build(_direct(scope), index_plan(scope).indexes, scope.status().trigram_schema, starting)


def remove(scope: Scope) -> None:
    """Delete what `REMOVED` lists. The team's tables and its test cases stay."""
    if scope.source != "connected":
        raise _local("is removed by deleting its folder")
    _execute(scope, removal_sql(scope.store.org))


def _execute(scope: Scope, sql: str) -> None:
    with _direct(scope).connection() as connection:
        connection.execute(sql.encode())


def _direct(scope: Scope) -> "PostgresTransport":
    if not scope.can_change_schema:
        raise InputError(
            "Supabase's API cannot change a schema.",
            "Paste what `evalcore setup --print` gives into the SQL editor, or set EVALCORE_DATABASE_URL.",
        )
    return cast("PostgresTransport", scope.editing().transport)


def _local(fact: str) -> InputError:
    return InputError(
        f"No database is connected, and the local one {fact}.",
        "Set EVALCORE_DATABASE_URL, or SUPABASE_URL and SUPABASE_KEY.",
    )
