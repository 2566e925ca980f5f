"""A team's database with the usual tables, set up once, emptied for each test and reached both ways."""

import json
import os
import uuid
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property

import psycopg
import pytest
from psycopg import sql

import evalcore
from evalcore.admin.setup import setup_sql
from tests.parts.supabase_api import supabase_api

KEY = "id uuid primary key default gen_random_uuid()"
STAMP = "created_at timestamptz not null default now()"
TABLES = f"""
create table messages (
    {KEY}, {STAMP}, conversation_id uuid not null, from_self boolean not null, text text, org_id uuid);
create table ai_call_logs (
    {KEY}, {STAMP}, message_id uuid, user_message text, response_text text, agent text, intent text,
    latency_ms integer, org_id uuid, conversation_id text, person_id uuid, person_name text, department text,
    model text, total_tokens integer, system_prompt text, retrieved jsonb);
create table ai_feedback (
    {KEY}, {STAMP}, message_id uuid, rating text not null, comment text, auto_analysis text, org_id uuid);
grant select on messages, ai_call_logs, ai_feedback to service_role;
"""


def new_id():
    return str(uuid.uuid4())


class Team:
    """`connect()` and `environment()` go through the transport under test; `sql` goes around the product."""

    def __init__(self, url, home, resources):
        self.url, self.home, self._resources = url, home, resources
        self.transport = "postgres"
        self.connection = resources.enter_context(psycopg.connect(url, autocommit=True))
        self.opened = []

    @cached_property
    def api(self):
        return self._resources.enter_context(supabase_api(self.url))

    def settings(self, **more):
        if self.transport == "postgres":
            where = {"database_url": self.url}
        else:
            where = {"supabase_url": self.api.url, "supabase_key": self.api.secret_key}
        return where | {"timezone": "Europe/Amsterdam", "home": self.home} | more

    def connect(self, agent=None, **more):
        """`agent` is a FakeAgent, or a value for EVALCORE_AGENT."""
        if agent:
            more |= (
                {"agent": agent}
                if isinstance(agent, str)
                else {"agent": agent.url, "agent_token": agent.token}
            )
        self.opened.append(evalcore.connect(**self.settings(**more)))
        return self.opened[-1]

    def environment(self, agent=None, **more):
        return self.connect(agent, **more).settings.as_environment()

    def sql(self, statement, *values):
        cursor = self.connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None

    def insert(self, table, *rows):
        """Rows are dicts; a missing key is NULL, and lists and dicts become JSON. Gives their ids."""
        rows = [{"id": new_id()} | row for row in rows]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        names = sql.SQL(", ").join(map(sql.Identifier, columns))
        statement = sql.SQL("copy {} ({}) from stdin").format(sql.Identifier(table), names)
        with self.connection.cursor().copy(statement) as copy:
            for row in rows:
                values = map(row.get, columns)
                copy.write_row([json.dumps(v) if isinstance(v, list | dict) else v for v in values])
        return [row["id"] for row in rows]

    def turn(
        self, question, reply="A reply.", *, rating=None, at=None, conversation=None, org_id=None, **log
    ):
        """A question, its reply, a log that names the question, and maybe a rating of the reply."""
        conversation, shared = (
            conversation or new_id(),
            {"created_at": at or datetime.now(UTC), "org_id": org_id},
        )
        said = {field: log.pop(field, None) for field in ("comment", "auto_analysis")}
        asked, answered = self.insert(
            "messages",
            shared | {"conversation_id": conversation, "from_self": False, "text": question},
            shared | {"conversation_id": conversation, "from_self": True, "text": reply},
        )
        texts = {"user_message": question, "response_text": reply, "conversation_id": conversation}
        [call] = self.insert("ai_call_logs", shared | texts | {"message_id": asked} | log)
        ids = {"conversation": conversation, "question": asked, "reply": answered, "call": call}
        if rating:
            [ids["feedback"]] = self.insert(
                "ai_feedback", shared | said | {"message_id": answered, "rating": rating}
            )
        return ids

    def empty(self):
        while self.opened:
            self.opened.pop().close()
        tables = self.sql(
            "select format('%I.%I', schemaname, tablename) from pg_tables"
            " where schemaname in ('public', 'evalcore') and tablename <> 'installation'"
        )
        self.sql(f"truncate {', '.join(table for (table,) in tables)}")


@pytest.fixture(scope="session")
def _team(postgres, tmp_path_factory):
    with ExitStack() as resources:
        team = Team(postgres.url("team"), tmp_path_factory.mktemp("home"), resources)
        team.sql(TABLES)
        team.sql(setup_sql())
        yield team


@pytest.fixture(params=["postgres", "supabase"])
def team(request, _team):
    """Runs a test once through each transport. Leave the schema as it is; `new_database` is for changing one."""
    _team.transport = request.param
    yield _team
    _team.empty()


@pytest.fixture
def direct_team(_team):
    """The same through the direct connection alone, for a test that is not about the store."""
    _team.transport = "postgres"
    yield _team
    _team.empty()


@pytest.fixture(autouse=True, scope="session")
def _no_settings_of_the_developer():
    """Their environment or secrets.toml may name a production database."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evalcore.settings.secrets_files", list)
        for name in list(os.environ):
            if name.startswith(("EVALCORE_", "SUPABASE_", "OPENAI_")):
                patch.delenv(name)
        yield
