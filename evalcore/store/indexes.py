"""The optional indexes on the team's tables: what they cost, and building them without blocking writes."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from evalcore.errors import InputError
from evalcore.models.base import Model

if TYPE_CHECKING:
    from evalcore.store.postgres import PostgresTransport

# For a million rows, as measured in docs/performance.md: megabytes, seconds, and microseconds an insert.
_COST_OF_TRIGRAMS = (140, 22, 50)
_COST_OF_A_BTREE = (35, 1, 3)


class Index(Model):
    name: str
    helps: str
    part: str
    table: str
    schema_name: str = Field(alias="schema")
    keys: str
    trigram: bool
    buildable: bool
    replaces: list[str]
    """Ours for the same purpose, but made for another release or for a column as it once was."""

    def statements(self, trigram_schema: str | None) -> list[str]:
        """Each must run outside a transaction. A build that was cut off leaves an invalid index to drop."""
        steps = [f"drop index concurrently if exists {self.schema_name}.{self.name}"]
        keys = f"({self.keys})"
        if self.trigram:
            if trigram_schema is None:
                steps += ["create schema if not exists extensions"]
                steps += ["create extension if not exists pg_trgm schema extensions"]
            keys = f"using gin ({self.keys} {trigram_schema or 'extensions'}.gin_trgm_ops)"
        steps += [f"create index concurrently {self.name} on {self.table} {keys}"]
        return steps + [
            f"drop index concurrently if exists {self.schema_name}.{old}" for old in self.replaces
        ]


class Cost(Model):
    megabytes: float
    seconds: float
    microseconds_a_call: int


def cost_of(indexes: Sequence[Index], rows: dict[str, int]) -> Cost:
    costs = [(_COST_OF_TRIGRAMS if index.trigram else _COST_OF_A_BTREE, index.part) for index in indexes]
    return Cost(
        megabytes=sum(cost[0] * rows[part] / 1e6 for cost, part in costs),
        seconds=sum(cost[1] * rows[part] / 1e6 for cost, part in costs),
        microseconds_a_call=sum(cost[2] for cost, part in costs if part == "calls"),
    )


def build(
    transport: "PostgresTransport",
    indexes: Sequence[Index],
    trigram_schema: str | None,
    starting: Callable[[Index], object] = lambda index: None,
) -> None:
    with transport.connection() as connection:
        if connection.info.port == 6543:
            raise InputError(
                "Port 6543 is the pooler in transaction mode, where a build's settings would reach other clients.",
                "Use port 5432 in EVALCORE_DATABASE_URL for this one command.",
            )
        # A concurrent build waits for older transactions to end, and blocks nobody while it does.
        connection.execute("set statement_timeout = 0; set lock_timeout = 0")
        try:
            for index in indexes:
                starting(index)
                for statement in index.statements(trigram_schema):
                    connection.execute(statement.encode())
            # An index on an expression has statistics of its own, which only ANALYZE gathers.
            for table in sorted({index.table for index in indexes}):
                connection.execute(f"analyze {table}".encode())
        finally:
            if not connection.closed:
                connection.execute("reset statement_timeout; reset lock_timeout")
