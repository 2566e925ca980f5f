"""A team with a database of its own, for tests that change the schema, the rights or the server."""

import subprocess
from contextlib import ExitStack

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from evalcore.admin.setup import setup_sql
from evalcore.store.local.programs import find_programs
from tests.parts.team import TABLES, Team


@pytest.fixture
def new_team(new_database, postgres, tmp_path):
    with ExitStack() as resources:

        def create(tables=TABLES, *, server=postgres, transport="postgres", set_up=True):
            team = Team(new_database(server), tmp_path / "home", resources)
            team.transport = transport
            resources.callback(lambda: [workspace.close() for workspace in team.opened])
            team.sql(tables + (setup_sql() if set_up else ""))
            return team

        yield create


def login(team, name, traits=""):
    """The team's URL for another role. Roles belong to the server, so a name always has the same traits."""
    if not team.sql("select 1 from pg_roles where rolname = %s", name):
        team.sql(f"create role {name} login password 'secret-of-{name}' {traits}")
    return make_conninfo(team.url, user=name, password=f"secret-of-{name}")


def client(program, url, *options, stdin=None):
    """Run psql, pg_dump or pg_restore of the server's own version, and give what it prints."""
    with psycopg.connect(url) as connection:
        folder = find_programs(connection.info.server_version // 10000)
    command = [folder / program, f"--dbname={url}", *options]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
