"""A connection that cannot work gives its cause and its remedy, and no secret."""

import socket
import struct
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from psycopg.conninfo import make_conninfo

import evalcore
from evalcore.errors import (
    EvalcoreError,
    InputError,
    RequestRefusedError,
    SetupNeededError,
    StoreError,
    StoreUnavailableError,
)
from evalcore.store.local.cluster import free_port
from tests.parts.fake_services import FakeAgent
from tests.parts.relay import Relay

# In two halves, so that an error that shows either is caught.
HALVES = ("hunter2", "tr0ub4dor")
SECRET = "".join(HALVES)
KEY = f"sb_secret_{SECRET}"
ON_A_REPLICA = "cannot set transaction read-write mode during recovery"


def failure(**settings):
    with pytest.raises(EvalcoreError) as caught, evalcore.connect(**settings) as workspace:
        workspace.issues()
    error = caught.value
    shown = "".join(traceback.format_exception(error))
    assert error.cause
    assert error.remedy
    assert [half for half in HALVES if half in shown] == []
    return error


@pytest.fixture
def site():
    """A web server that gives `site.reply` to every request."""
    with FakeAgent() as server:
        server.answer = lambda request, body: server.requests.append(body) or server.reply
        yield server


def test_nothing_listens():
    place = f"127.0.0.1:{free_port()}"
    direct = failure(database_url=f"postgresql://me:{SECRET}@{place}/db")
    api = failure(supabase_url=f"http://{place}", supabase_key=KEY)
    assert type(direct) is type(api) is StoreUnavailableError
    assert "nothing listens" in direct.cause
    assert "EVALCORE_DATABASE_URL" in direct.remedy
    assert "SUPABASE_URL" in api.remedy


def test_a_wrong_password_or_database(direct_team):
    assert "user or password" in failure(database_url=make_conninfo(direct_team.url, password=SECRET)).cause
    assert "does not exist" in failure(database_url=make_conninfo(direct_team.url, dbname="other")).cause


def test_a_wrong_kind_of_key(direct_team):
    api = direct_team.api
    for key in (KEY, api.publishable_key, api.user_token(), f"{SECRET}\N{EN DASH}", "a.b.c"):
        error = failure(supabase_url=api.url, supabase_key=key)
        assert "secret key" in error.remedy
        assert key not in str(error)


@pytest.mark.parametrize("transport", ["postgres", "supabase"])
def test_a_database_that_was_never_set_up(new_team, transport):
    team = new_team(transport=transport, set_up=False)
    error = failure(**team.settings())
    assert (type(error), error.remedy) == (SetupNeededError, "Run `evalcore setup`.")
    [finding] = team.connect().check_database()
    assert (finding.subject, finding.level) == ("Set-up", "problem")


@pytest.mark.parametrize("odd", ["@", "/", "%", "%zz", "@x:", "/@", "%00"])
def test_a_password_with_a_bare_odd_character(odd):
    error = failure(database_url=f"postgresql://127.0.0.1:{odd.join(HALVES)}@127.0.0.1:{free_port()}/db")
    assert type(error) is InputError
    assert "percent-encoded" in error.remedy


def test_any_password_works_once_it_is_encoded(direct_team):
    password = "p@s/s%w:o#r?d &é["
    direct_team.sql(f"create role odd login superuser password '{password}'")
    info = direct_team.connection.info
    url = f"postgres://odd:{quote(password, safe='')}@127.0.0.1:{info.port}/{info.dbname}"
    assert direct_team.connect(database_url=url).status().role == "odd"
    direct_team.sql("drop role odd")


def test_an_address_in_the_wrong_setting():
    for url in (f"https://me:{SECRET}@127.0.0.1", SECRET, f"postgresql+psycopg://me:{SECRET}@127.0.0.1/db"):
        assert "not a PostgreSQL address" in failure(database_url=url).cause
    for url in (f"postgresql://me:{SECRET}@127.0.0.1/db", KEY, f"http://[{SECRET}"):
        assert "SUPABASE_URL is not a URL" in failure(supabase_url=url, supabase_key=KEY).cause


@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        ("<html>Welcome</html>", StoreError, "not a Supabase API"),
        ({"status": "ok"}, StoreError, "not a Supabase API"),
        ((200, []), StoreError, "not a Supabase API"),
        ((404, {"error": f"No route for {KEY}"}), StoreError, "not a Supabase API (HTTP 404)"),
        ((302, "", {"Location": "/login"}), StoreError, "not a Supabase API (HTTP 302)"),
        ((401, {"message": "Invalid API key"}), StoreError, "does not accept SUPABASE_KEY"),
        ((401, {"code": "PGRST301", "message": "JWT"}), StoreError, "does not accept SUPABASE_KEY"),
        ((503, {"message": "name resolution failed"}), StoreUnavailableError, "HTTP 503"),
        ((402, {"message": "Service restricted"}), StoreError, "restricted"),
        ((413, "Too large"), RequestRefusedError, "too large"),
        ((403, "<html>", {"Content-Type": "text/html"}), RequestRefusedError, "firewall"),
        ((406, {"code": "PGRST106", "message": "Invalid schema"}), StoreError, "does not serve the schema"),
        ((540, "Project paused"), StoreUnavailableError, "HTTP 540"),
        ((503, {"code": "PGRST002", "message": "No schema cache"}), StoreUnavailableError, "restarting"),
        ((500, {"code": "57014", "message": "canceling"}), StoreUnavailableError, "more than 8 s"),
        ((500, {"code": "XX000", "message": f"Saw {KEY}"}), StoreError, "The database failed"),
        ((400, {"code": "0A000", "message": ON_A_REPLICA}), StoreError, "read replica"),
        (None, StoreUnavailableError, "cannot be reached"),
    ],
)
def test_something_else_answers(site, reply, kind, cause):
    site.reply = reply
    error = failure(supabase_url=site.url, supabase_key=KEY)
    assert type(error) is kind
    assert cause in error.cause
    assert site.requests == [{"args": ""}]


def test_the_url_may_be_pasted_with_its_rest_path(direct_team):
    api = direct_team.api
    with evalcore.connect(
        supabase_url=f"{api.url}/rest/v1/", supabase_key=f" {api.secret_key}\n"
    ) as workspace:
        assert workspace.status().role == "service_role"
        assert api.secret_key not in repr(workspace)


def test_half_a_pair_or_an_empty_setting_never_falls_back_to_the_demo(monkeypatch):
    assert "SUPABASE_URL is not" in failure(supabase_key=KEY).cause
    assert "EVALCORE_DATABASE_URL is not usable" in failure(database_url=" ").cause
    assert "EVALCORE_ORG_ID is not usable" in failure(org_id="").cause


def test_a_token_that_the_gateway_issued_a_moment_too_early_is_tried_again(site):
    answers = iter(
        [(401, {"code": "PGRST303", "message": "JWT issued at future"}), {"evalcore": True}, (200, [])]
    )
    site.answer = lambda request, body: next(answers)
    with evalcore.connect(supabase_url=site.url, supabase_key=KEY) as workspace:
        assert workspace.runs() == []


def test_a_request_that_fails_leaves_no_conversation_in_the_servers_log(direct_team, postgres):
    as_by_default = make_conninfo(direct_team.url, options="-c log_min_error_statement=error")
    with pytest.raises(EvalcoreError):
        direct_team.connect(database_url=as_by_default).store.transport.call(
            "evalcore_save_cases", '{"cases": [{"id": "gone", "inbound_text": "My salary is low"}]}'
        )
    log = (postgres._folder / "server.log").read_text(errors="replace")
    assert "evalcore_save_cases" in log and "My salary" not in log


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("Tenant or user not found", "does not know the user"),
        ("(ENOTFOUND) tenant/user postgres.abc not found", "does not know the user"),
        ("Max client connections reached", "no connection to spare"),
        ("(EMAXCONNSESSION) max clients reached in session mode", "no connection to spare"),
        (
            "(ECIRCUITBREAKER) too many authentication failures, new connections are blocked",
            "wrong passwords",
        ),
        ("Circuit breaker open: Too many authentication errors", "wrong passwords"),
        ("Address not in tenant allow_list: {192, 0, 2, 1}", "from this machine"),
    ],
)
def test_a_poolers_refusal_gets_its_reason(said, reason):
    fields = f"SFATAL\0VFATAL\0CXX000\0M{said}\0\0".encode()

    def refuse(pooler):
        with pooler.accept()[0] as client:
            client.recv(1000)
            client.sendall(b"E" + struct.pack("!I", len(fields) + 4) + fields)

    with socket.create_server(("127.0.0.1", 0)) as pooler:
        threading.Thread(target=refuse, args=[pooler], daemon=True).start()
        place = f"127.0.0.1:{pooler.getsockname()[1]}/db?sslmode=disable&gssencmode=disable"
        assert reason in failure(database_url=f"postgresql://me:{SECRET}@{place}").cause


@pytest.mark.parametrize(
    "options", ["pgbouncer=true", "schema=public&application_name=kept&pgbouncer=true&connection_limit=1"]
)
def test_an_address_written_for_prisma_works(direct_team, options):
    url = f"{direct_team.url.partition('?')[0]}?{options}"
    assert direct_team.connect(database_url=url).cases() == []
    kept = direct_team.sql("select 1 from pg_stat_activity where application_name = 'kept'")
    assert len(kept) == ("kept" in options)
    assert "libpq knows" in failure(database_url=f"{url}&sslmod=require").remedy


def test_every_function_tells_postgrest_its_time_limit(direct_team):
    limits = direct_team.sql(
        "select distinct 'statement_timeout=8s' = any (proconfig) from pg_proc where proname like 'evalcore\\_%'"
    )
    assert limits == [(True,)]


def test_a_frozen_database_is_reported_in_time_also_to_those_who_wait_for_a_connection(direct_team, site):
    def seconds_until_told(workspace, delay):
        time.sleep(delay)
        started = time.monotonic()
        for _ in range(2):
            with pytest.raises(StoreUnavailableError, match="did not answer in time"):
                workspace.runs()
        return time.monotonic() - started

    with ThreadPoolExecutor(16) as pool, Relay(direct_team.url) as relay:
        site.answer = lambda _, body: (
            relay.running.wait() and (200, [] if body["args"] else {"evalcore": True})
        )
        direct = direct_team.connect(database_url=relay.url)
        with evalcore.connect(supabase_url=site.url, supabase_key=KEY) as api:
            assert direct.runs() == api.runs() == []
            relay.running.clear()
            waits = [pool.submit(seconds_until_told, w, n / 4) for w in (direct, api) for n in range(8)]
            assert max(wait.result(timeout=14) for wait in waits) < 12
            relay.running.set()
            time.sleep(1)
            assert direct.runs() == api.runs() == []
