"""A Supabase API over a test database, served by Supabase's own `@supabase/lite`."""

import os
import secrets
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import jwt
import psycopg

from evalcore.store.local.cluster import free_port
from tests.parts.node import node, node_modules

CONFIG = """
[db]
driver = "postgres"
url = "{database_url}"

[api]
port = {api.port}
max_rows = 1000

[auth]
enabled = true
jwt_secret = "{api.jwt_secret}"
publishable_key = "{api.publishable_key}"
secret_key = "{api.secret_key}"
"""


@dataclass(frozen=True)
class SupabaseApi:
    port: int = field(default_factory=free_port)
    secret_key: str = field(default_factory=lambda: f"sb_secret_{secrets.token_hex(16)}")
    publishable_key: str = field(default_factory=lambda: f"sb_publishable_{secrets.token_hex(16)}")
    jwt_secret: str = field(default_factory=lambda: secrets.token_hex(32))

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def user_token(self):
        """A signed-in user's JWT; send it as the bearer token, beside the publishable key."""
        claims = {"role": "authenticated", "aud": "authenticated", "sub": str(uuid.uuid4())}
        return jwt.encode(claims | {"exp": int(time.time()) + 3600}, self.jwt_secret)


@contextmanager
def supabase_api(database_url):
    """Serve a database on loopback. Each request runs as the role of its key or token."""
    command = [node(), node_modules() / "@supabase/lite/dist/cli/index.js", "--no-telemetry", "start"]
    api = SupabaseApi()
    with tempfile.TemporaryDirectory() as folder:
        config, log = Path(folder, "supabase", "config.toml"), Path(folder, "log")
        config.parent.mkdir()
        # Its driver would pass libpq's options on to the server as settings.
        config.write_text(CONFIG.format(database_url=database_url.partition("?")[0], api=api))
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, "--no-admin", "--host", "127.0.0.1"],
                cwd=folder,
                env=os.environ | {"DO_NOT_TRACK": "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            with _only_a_decoy_has_row_security(database_url):
                _await_service_role(api, process, log)
            yield api
        finally:
            process.kill()
            process.wait()


@contextmanager
def _only_a_decoy_has_row_security(database_url):
    """Lite switches roles only if a table has row security at its first request, and then grants
    every API role all tables in that table's schema. The decoy gets the one without the other."""
    with psycopg.connect(database_url, autocommit=True) as connection:
        secured = connection.execute(
            "select oid::regclass::text from pg_class where relrowsecurity"
        ).fetchall()
        for (table,) in secured:
            connection.execute(f"alter table {table} disable row level security")
        connection.execute("""
            create schema lite_decoy;
            create table lite_decoy.secured ();
            alter table lite_decoy.secured enable row level security;
            create function public.lite_role() returns text language sql as 'select current_user::text';
            grant execute on function public.lite_role to service_role""")
        try:
            yield
        finally:
            connection.execute("drop schema lite_decoy cascade; drop function public.lite_role")
            for (table,) in secured:
                connection.execute(f"alter table {table} enable row level security")


def _await_service_role(api, process, log):
    deadline = time.monotonic() + 60
    with httpx.Client(headers={"apikey": api.secret_key}, timeout=60, trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.ConnectError):
                answer = client.post(f"{api.url}/rest/v1/rpc/lite_role", json={})
                assert answer.json() == "service_role", answer.text
                return
            time.sleep(0.02)
    raise RuntimeError(f"@supabase/lite did not start:\n{log.read_text()}")
