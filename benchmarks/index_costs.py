"""What the optional indexes cost the team: disk, build time, and slower inserts."""

import time
from collections.abc import Iterator

from benchmarks.bench import SECOND, Bench, Row

INSERTS = 10_000
_NEW_IDS = {
    "ai_call_logs": "id = gen_random_uuid(), message_id = gen_random_uuid(), conversation_id = gen_random_uuid()",
    "messages": "id = gen_random_uuid(), conversation_id = gen_random_uuid()",
    "ai_feedback": "id = gen_random_uuid(), message_id = gen_random_uuid()",
}


def rows(bench: Bench) -> Iterator[Row]:
    connection = bench.traffic.connection
    built = (
        "select name, seconds, pg_relation_size(oid) / 1e6 from bench_builds join pg_class on relname = name"
    )
    for name, seconds, megabytes in connection.execute(built).fetchall():
        yield Row(
            f"Build {name.rpartition('_')[0]}", "when loaded", seconds, SECOND, note=f"{megabytes:.0f} MB"
        )

    for table in _NEW_IDS:
        with bench.traffic.without_indexes():
            bare = min(_insert_seconds(bench, table) for _ in range(2))
        indexed = min(_insert_seconds(bench, table) for _ in range(2))
        note = f"{indexed * 1e6:.0f} µs a row, against {bare * 1e6:.0f} µs without the indexes"
        yield Row(f"Insert into {table}", "in the server, no commit", indexed, SECOND, note=note)
        connection.execute(f"vacuum (index_cleanup on) {table}".encode())


def _insert_seconds(bench: Bench, table: str) -> float:
    """For one row, over enough of them to include the trigram index's periodic merges."""
    connection = bench.traffic.connection
    with connection.transaction(force_rollback=True):
        connection.execute(f"create temporary table new as select * from {table} limit {INSERTS}".encode())
        count = connection.execute(f"update new set created_at = now(), {_NEW_IDS[table]}".encode()).rowcount
        started = time.perf_counter()
        connection.execute(
            f"do $$ declare r {table}; begin for r in table new loop"
            f" insert into {table} select r.*; end loop; end $$".encode()
        )
        return (time.perf_counter() - started) / count
