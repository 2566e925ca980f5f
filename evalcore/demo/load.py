"""Fills the demo's database once, and from then on keeps its logs reaching today."""

from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import psycopg
from psycopg import sql
from psycopg.rows import tuple_row

from evalcore.demo.schedule import ages, endings


def refresh(connection: psycopg.Connection[Any], now: datetime, zone: ZoneInfo) -> bool:
    """Call at every start. True when the tables were empty and have been filled."""
    with connection.transaction(), connection.cursor(row_factory=tuple_row) as cursor:
        # The app and a command may start at the same moment.
        cursor.execute("select pg_advisory_xact_lock(hashtext('evalcore demo'))")
        empty = cursor.execute("select 1 from public.ai_call_logs limit 1").fetchone() is None
        if empty:
            _fill(cursor, endings(now, zone))
        elif _is_current(cursor, now, zone):
            return False
        else:
            cursor.execute(_statements("move.sql"), [endings(now, zone)])
        cursor.execute("update demo.clock set moved_at = %s, zone = %s", [now, str(zone)])
        cursor.execute("analyze public.messages, public.ai_call_logs, public.ai_feedback")
    return empty


def _is_current(cursor: psycopg.Cursor[Any], now: datetime, zone: ZoneInfo) -> bool:
    [(moved_at, moved_in)] = cursor.execute("select moved_at, zone from demo.clock")
    same_day = moved_at.astimezone(zone).date() == now.astimezone(zone).date()
    return bool(same_day and moved_at <= now and moved_in == str(zone))


def _fill(cursor: psycopg.Cursor[Any], ends: list[datetime]) -> None:
    from evalcore.demo.traffic import Row, Traffic

    traffic = Traffic()
    tables: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for number, (age, end) in enumerate(zip(ages(), ends, strict=True), start=1):
        conversation = traffic.conversation(age)
        tables["demo", "conversations"].append({"number": number, "id": conversation.id, "ends_at": end})
        for table, row in conversation.rows_ending_at(end):
            tables["public", table].append(row)

    cursor.execute(_statements("state.sql"))
    for name, rows in tables.items():
        columns = sql.SQL(", ").join(map(sql.Identifier, rows[0]))
        with cursor.copy(sql.SQL("copy {} ({}) from stdin").format(sql.Identifier(*name), columns)) as copy:
            for row in rows:
                copy.write_row([*row.values()])
    cursor.execute("analyze demo.conversations")


def _statements(name: str) -> bytes:
    return Path(__file__).with_name(name).read_bytes()
