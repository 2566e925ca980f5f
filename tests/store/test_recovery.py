"""After an outage the same Workspace works again, and nothing that was saved is lost."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import psutil
import psycopg
import pytest

import evalcore
from evalcore import CaseDraft
from evalcore.admin.sources import local_server
from evalcore.errors import StoreError, StoreUnavailableError
from tests.parts.fake_services import FakeAgent

OTHERS = """from pg_stat_activity
    where datname = current_database() and pid <> pg_backend_pid() and backend_type ~ 'client' """
OPEN_THE_DEMO = """
import evalcore, sys
demo = evalcore.connect(home=sys.argv[1])
print(len(demo.search(limit=10_000).calls), len(demo.cases()), demo.runs()[0].state)
"""


def questions(workspace):
    return [case.inbound_text for case in workspace.cases()]


def save(workspace, *texts):
    workspace.save_cases([CaseDraft(inbound_text=text) for text in texts])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def on_second_row(action):
    return f"""
        create function trap() returns trigger language plpgsql as $$ begin {action}; return new; end $$;
        create trigger trap before insert on ai_test_cases for each row
            when (new.inbound_text = 'Second') execute function trap()"""


@pytest.mark.parametrize("transport", ["postgres", "supabase"])
def test_lost_connections_a_full_disk_and_a_read_only_database(new_team, transport):
    team = new_team(transport=transport)
    workspace = team.connect()
    save(workspace, "Kept")

    # What a restart does to every open connection.
    team.sql(f"select pg_terminate_backend(pid, 5000) {OTHERS}")
    assert questions(workspace) == ["Kept"]

    for code, cause in (("disk_full", "disk is full"), ("read_only_sql_transaction", "read-only")):
        team.sql(on_second_row(f"raise {code}"))
        with pytest.raises(StoreUnavailableError, match=cause):
            save(workspace, "First", "Second")
        assert questions(workspace) == ["Kept"]
        team.sql("drop function trap cascade")
    save(workspace, "First", "Second")
    assert questions(workspace) == ["Kept", "First", "Second"]


def test_a_key_that_is_revoked_and_given_back(direct_team):
    api, revoked = direct_team.api, []

    def gateway(request, body):
        key = "sb_secret_revoked" if revoked else request.headers["apikey"]
        answer = httpx.post(api.url + request.path, json=body, headers={"apikey": key}, trust_env=False)
        return answer.status_code, answer.content

    with FakeAgent() as front:
        front.answer = gateway
        with evalcore.connect(
            supabase_url=front.url.removesuffix("/agent"), supabase_key=api.secret_key
        ) as workspace:
            save(workspace, "Kept")
            revoked.append(True)
            with pytest.raises(StoreError, match="mistyped or revoked"):
                save(workspace, "Refused")
            revoked.clear()
            assert questions(workspace) == ["Kept"]


def test_many_threads_and_a_run_stay_within_four_connections(new_team, http_agent):
    team = new_team()
    team.sql("create role frugal login password 'frugal' bypassrls connection limit 4 in role service_role")
    url = psycopg.conninfo.make_conninfo(team.url, user="frugal", password="frugal")
    workspace = team.connect(http_agent, database_url=url)
    save(workspace, *map(str, range(40)))
    with ThreadPoolExecutor(20) as pool:
        running = pool.submit(workspace.run, concurrency=16)
        assert {len(cases) for cases in pool.map(lambda _: workspace.cases(), range(60))} == {40}
    assert running.result().summary.ok == 40
    # The fourth is for a run that a page starts in a process of its own.
    assert team.sql(f"select count(*) <= 3 {OTHERS}") == [(True,)]


def test_the_local_server_is_restarted_and_then_killed_in_mid_write(tmp_path):
    with (
        closing(local_server(tmp_path)) as server,
        evalcore.connect(home=tmp_path, source="imported") as workspace,
    ):
        save(workspace, "Kept")
        server.close()
        assert questions(workspace) == ["Kept"]

        with (
            psycopg.connect(server.url("imported"), autocommit=True) as watcher,
            ThreadPoolExecutor(1) as pool,
        ):
            watcher.execute(on_second_row("perform pg_sleep(60)"))
            writing = pool.submit(save, workspace, "First", "Second")
            wait_until(lambda: watcher.execute(f"select {OTHERS} and wait_event = 'PgSleep'").rowcount)
            postmaster = psutil.Process(
                int((tmp_path / "postgres/data/postmaster.pid").read_text().split()[0])
            )
            postmaster.kill()
            assert isinstance(writing.exception(), StoreUnavailableError)
        wait_until(lambda: not postmaster.is_running())
        assert questions(workspace) == ["Kept"]
        save(workspace, "First")
        assert questions(workspace) == ["Kept", "First"]


def test_two_processes_finish_a_first_start_that_was_killed_half_way(tmp_path):
    command = [sys.executable, "-c", OPEN_THE_DEMO, tmp_path]
    options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with (
        closing(local_server(tmp_path)) as server,
        psycopg.connect(server.url("demo"), autocommit=True) as watcher,
    ):
        # Once while it loads the logs, and once while it runs the demo's suite.
        loading = "select from pg_stat_progress_copy union select from pg_namespace where nspname = 'demo'"
        for moment in (loading, "select from evalcore.runs"):
            with subprocess.Popen(command, **options) as first:
                wait_until(lambda moment=moment: watcher.execute(moment).rowcount)
                os.killpg(first.pid, signal.SIGKILL)
        both = [subprocess.Popen(command, **options) for _ in range(2)]
        one, other = (process.communicate()[0] for process in both)
        assert [process.returncode for process in both] == [0, 0]
    calls, cases, state = one.split()
    assert one == other
    assert int(calls) > 1_000
    assert int(cases) > 10
    assert state == "done"


def test_two_processes_open_a_fresh_home_at_once(tmp_path):
    script = """
import evalcore, sys
evalcore.connect(home=sys.argv[1], source="imported").save_case(evalcore.CaseDraft(inbound_text=sys.argv[2]))
"""
    both = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name]) for name in ("One", "Other")]
    assert [process.wait() for process in both] == [0, 0]
    with closing(local_server(tmp_path)), evalcore.connect(home=tmp_path, source="imported") as workspace:
        assert sorted(questions(workspace)) == ["One", "Other"]
