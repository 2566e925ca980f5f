"""Fills the demo's database once, and from then on keeps its logs reaching today."""

from collections import defaultdict
from datetime import UTC, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import psycopg
from psycopg import sql

from evalcore.demo import story

_CONVERSATIONS_A_DAY = 36

# Today's rows keep their distance to now, and can begin before midnight. Older rows keep their time of day.
_MOVE = sql.SQL("""
    update public.{} set created_at = case
        when created_at > date_trunc('day', clock.moved_at, clock.zone) - interval '3 hours'
        then %(now)s - (clock.moved_at - created_at)
        else (created_at at time zone clock.zone + %(days)s) at time zone %(zone)s
    end
    from demo.clock
""")


def refresh(connection: psycopg.Connection[Any], now: datetime, zone: ZoneInfo) -> bool:
    """Call at every start, one process at a time. True when the tables were empty and have been filled."""
    with connection.transaction():
        empty = connection.execute("select 1 from public.ai_call_logs limit 1").fetchone() is None
        if empty:
            _fill(connection, now, zone)
        else:
            [(moved_at, old_zone)] = connection.execute("select moved_at, zone from demo.clock")
            days = now.astimezone(zone).date() - moved_at.astimezone(ZoneInfo(old_zone)).date()
            if not days and moved_at <= now and old_zone == zone.key:
                return False
            for table in ("messages", "ai_call_logs", "ai_feedback"):
                move = _MOVE.format(sql.Identifier(table))
                connection.execute(move, {"now": now, "days": days, "zone": zone.key})
        connection.execute("update demo.clock set moved_at = %s, zone = %s", [now, zone.key])
        connection.execute("analyze public.messages, public.ai_call_logs, public.ai_feedback")
    return empty


def _fill(connection: psycopg.Connection[Any], now: datetime, zone: ZoneInfo) -> None:
    from evalcore.demo.traffic import Row, Traffic

    traffic = Traffic()
    tables: dict[str, list[Row]] = defaultdict(list)
    for days_ago in reversed(range(story.DAYS)):
        # An earlier day is 8:00 to 18:00. Today is the last two hours, so that nothing lies in the future.
        evening = datetime.combine(now.astimezone(zone).date() - timedelta(days_ago), time(18), zone)
        end, length = (evening, timedelta(hours=10)) if days_ago else (now, timedelta(hours=2))
        for still_to_come in reversed(range(_CONVERSATIONS_A_DAY)):
            ends_at = end.astimezone(UTC) - length / _CONVERSATIONS_A_DAY * still_to_come
            for table, row in traffic.conversation(days_ago).rows_ending_at(ends_at):
                tables[table].append(row)

    connection.execute("""
        drop schema if exists demo cascade;
        create schema demo;
        create table demo.clock (moved_at timestamptz, zone text, seeded boolean not null default false);
        insert into demo.clock default values;
    """)
    for table, rows in tables.items():
        columns = sql.SQL(", ").join(map(sql.Identifier, rows[0]))
        statement = sql.SQL("copy public.{} ({}) from stdin").format(sql.Identifier(table), columns)
        with connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row([*row.values()])
