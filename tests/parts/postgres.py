"""PostgreSQL, through the product's own local server, with Supabase's three roles."""

import uuid
from contextlib import ExitStack, closing
from functools import cache

import psycopg
import pytest

from evalcore.store.local.server import LocalServer

PREPARATION = (
    "create role anon nologin",
    "create role authenticated nologin",
    "create role service_role nologin bypassrls",
    "alter system set fsync = off",
    "select pg_reload_conf()",
)


@pytest.fixture(scope="session")
def postgres_of(tmp_path_factory):
    """Gives the server of a major version, started on first use; None is the default version."""
    with ExitStack() as servers:

        @cache
        def start(major):
            if major and major == _major_of(start(None)):
                return start(None)
            home = tmp_path_factory.mktemp("postgres")
            server = servers.enter_context(closing(LocalServer(home, major=major)))
            with psycopg.connect(server.url("postgres"), autocommit=True) as connection:
                for statement in PREPARATION:
                    connection.execute(statement)
            return server

        yield start


@pytest.fixture(scope="session")
def postgres(postgres_of):
    return postgres_of(None)


@pytest.fixture(scope="session", params=[15, 17], ids="postgres{}".format)
def postgres_major(request, postgres_of):
    """A server of each major version that Supabase hosts."""
    return postgres_of(request.param)


@pytest.fixture
def new_database(postgres):
    """Gives the URL of an empty database, on `server` or the default one, dropped after the test."""
    with ExitStack() as databases:

        def create(server=postgres):
            name = f"test_{uuid.uuid4().hex}"
            url = server.url(name)
            databases.callback(_drop, server, name)
            return url

        yield create


def _major_of(server):
    with psycopg.connect(server.url("postgres")) as connection:
        return connection.info.server_version // 10000


def _drop(server, name):
    with psycopg.connect(server.url("postgres"), autocommit=True) as connection:
        connection.execute(f"drop database if exists {name} with (force)")
