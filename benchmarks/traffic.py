"""A team's database of any size, loaded once and kept between runs."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from math import ceil
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

import evalcore
from benchmarks.sentences import Sentences
from evalcore.store.local.server import LocalServer

ROLES = {"anon": "", "authenticated": "", "service_role": "bypassrls"}


class Traffic:
    def __init__(self, server: LocalServer, calls: int, sentences: Sentences) -> None:
        self.calls = calls
        self.url = server.url(f"{sentences.name}_{calls}")
        self.connection = psycopg.connect(self.url, autocommit=True)
        if not self.value("select to_regclass('bench_builds')"):
            self._load(sentences)
        self._show_indexes(True)
        self.connection.execute("drop schema if exists evalcore cascade; drop table if exists ai_test_cases")
        with evalcore.connect(database_url=self.url) as app:
            app.setup()
            self._build_indexes(app)
        self.last_day: date = self.value(
            "select (max(created_at) at time zone 'UTC')::date from ai_call_logs"
        )

    def days_of(self, calls: int) -> int:
        """The shortest window, ending on the last day, that is sure to hold so many production calls, or all."""
        return min(366, ceil(calls / (0.99 * self.calls / 365)) + 1)

    def value(self, query: str, *values: object) -> Any:
        return self.connection.execute(query.encode(), values or None).fetchall()[0][0]

    @contextmanager
    def without_indexes(self) -> Iterator[None]:
        """Marked as a build that has not begun, they are neither read nor written, and need no rebuilding."""
        self._show_indexes(False)
        try:
            yield
        finally:
            self._show_indexes(True)

    def _show_indexes(self, shown: bool) -> None:
        self.connection.execute(
            "update pg_index set indisvalid = %(shown)s, indisready = %(shown)s"
            " where indexrelid in (select to_regclass(name) from bench_builds)",
            {"shown": shown},
        )
        # Makes every connection read the tables' lists of indexes again.
        self.connection.execute("grant select on messages, ai_call_logs, ai_feedback to service_role")

    def _load(self, sentences: Sentences) -> None:
        connection = self.connection
        for role, rights in ROLES.items():
            if not self.value("select to_regrole(%s)", role):
                connection.execute(f"create role {role} nologin {rights}".encode())
        with connection.transaction():
            connection.execute("select set_config('bench.calls', %s, true)", [str(self.calls)])
            for table, texts in (("questions", sentences.questions), ("replies", sentences.replies)):
                connection.execute("select set_config(%s, %s, true)", [f"bench.{table}", str(len(texts))])
                connection.execute(
                    sql.SQL(
                        "create temporary table {0} as select n::integer - 1 as n, text"
                        " from json_array_elements_text({1}) with ordinality t (text, n); analyze {0}"
                    ).format(sql.Identifier(table), json.dumps(texts))
                )
            connection.execute(Path(__file__).with_suffix(".sql").read_bytes())
            connection.execute("create table bench_builds (name text primary key, seconds float8)")
        connection.execute("reset all")
        connection.execute("vacuum analyze")

    def _build_indexes(self, app: evalcore.Workspace) -> None:
        for index in app.index_plan().indexes:
            started = time.perf_counter()
            for statement in index.statements(app.status().trigram_schema):
                self.connection.execute(statement.encode())
            self.connection.execute(
                "insert into bench_builds values (%s, %s) on conflict (name) do update set seconds = excluded.seconds",
                [index.name, time.perf_counter() - started],
            )
            self.connection.execute(f"analyze {index.table}".encode())
