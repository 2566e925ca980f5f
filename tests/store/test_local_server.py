import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psutil
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from evalcore.errors import StoreError, StoreUnavailableError
from evalcore.store.local import conda, programs
from evalcore.store.local.cluster import Running
from evalcore.store.local.server import LocalServer

USER = """
import pathlib, sys
from evalcore.store.local.server import LocalServer
print(LocalServer(pathlib.Path(sys.argv[1])).url("app"), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def home(tmp_path):
    """Awkward on purpose: under a private folder, with spaces, and longer than a socket's path may be."""
    tmp_path.chmod(0o700)
    return tmp_path / "Zoë's own data" / ("long " * 30 + "name")


@pytest.fixture
def server(home):
    with closing(LocalServer(home)) as server:
        yield server


@pytest.fixture
def other_user(home):
    """Starts a process that prints its URL and uses the server until its input ends."""
    with ExitStack() as users:
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
        command = [sys.executable, "-c", USER, home]
        yield lambda: users.enter_context(subprocess.Popen(command, text=True, **options))


def ask(url, query):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(query)
        return cursor.fetchone()[0] if cursor.description else None


def is_listening(url):
    with suppress(psycopg.OperationalError):
        return ask(url, "select true")
    return False


def postmaster(home):
    return psutil.Process(int((home / "postgres/data/postmaster.pid").read_text().split()[0]))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_data_stays_in_home_and_moves_with_it(server, home, tmp_path):
    url = server.url("app")
    ask(url, "create table kept as select 42 as answer")
    server.close()
    server.close()
    assert not is_listening(url)
    assert tmp_path.stat().st_mode & 0o777 == 0o700
    with closing(LocalServer(shutil.move(home, tmp_path / "moved"))) as moved:
        assert ask(moved.url("app"), "select answer from kept") == 42


def test_only_the_password_opens_the_server(server, home):
    url = server.url("app")
    assert not is_listening(url.replace(conninfo_to_dict(url)["password"], "guess"))
    assert ask(url, "show listen_addresses") == "127.0.0.1"
    assert ask(url, "show unix_socket_directories") == ""
    assert ask(url, "show fsync") == "on"
    assert conninfo_to_dict(url)["password"] not in " ".join(postmaster(home).cmdline())
    assert (home / "postgres").stat().st_mode & 0o777 == 0o700


def test_each_version_folds_any_letter_and_has_trigrams(postgres_major, new_database):
    url = new_database(postgres_major)
    assert ask(url, "select lower('ÉÏЖΩ')") == "éïжω"
    ask(url, "create extension pg_trgm")
    assert ask(url, "select cardinality(show_trgm('жук'))") == 4


@pytest.mark.parametrize(("made_by", "asked"), [(15, 17), (17, 15)])
def test_a_data_folder_is_opened_by_the_version_that_made_it(home, made_by, asked):
    for major in (made_by, asked):
        with closing(LocalServer(home, major=major)) as server:
            assert ask(server.url("app"), "show server_version").startswith(f"{made_by}.")


def test_a_machine_without_postgresql_gets_version_17(server, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(programs, "USUAL_PLACES", ())
    assert ask(server.url("app"), "show server_version").startswith("17.")


def test_threads_that_start_at_once_share_one_server(server):
    with ThreadPoolExecutor(8) as pool:
        (url,) = set(pool.map(server.url, ["a name/with?marks"] * 8))
    assert ask(url, "select current_database()") == "a name/with?marks"


def test_processes_that_start_at_once_share_one_server_and_the_last_stops_it(other_user):
    first, second = other_user(), other_user()
    (url,) = {first.stdout.readline().strip(), second.stdout.readline().strip()}
    first.communicate()
    assert is_listening(url)
    second.communicate()
    assert not is_listening(url)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_a_user_stops_the_server_only_if_it_was_the_last(other_user, ending):
    first = other_user()
    url = first.stdout.readline().strip()
    second = other_user()
    second.stdout.readline()
    for user, still_listening in ((first, True), (second, False)):
        os.killpg(user.pid, ending)
        user.wait()
        assert is_listening(url) == still_listening


def test_the_server_of_a_killed_user_is_adopted_and_then_stopped(server, other_user):
    user = other_user()
    url = user.stdout.readline().strip()
    user.kill()
    user.wait()
    assert server.url("app") == url
    server.close()
    assert not is_listening(url)


def test_a_server_killed_in_mid_write_comes_back_with_what_was_committed(server, home):
    url = server.url("app")
    ask(url, "create table kept as select 1 as n")
    endless = "set statement_timeout = '90s'; do $$ begin insert into kept values (2); loop end loop; end $$"
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(ask, url, endless)
        wait_until(lambda: ask(url, "select count(*) from pg_stat_activity where backend_xid is not null"))
        killed = Running(postmaster(home), 0)
        killed.process.kill()
        # Its port closes a moment before it is gone.
        wait_until(lambda: not killed.is_alive())
        assert ask(server.url("app"), "select array_agg(n) from kept") == [1]
        assert isinstance(writing.exception(), psycopg.OperationalError)


def test_a_first_start_that_was_killed_leaves_nothing_half(server, home, other_user):
    user = other_user()
    wait_until(lambda: list(home.glob("postgres/draft-*/data/PG_VERSION")))
    os.killpg(user.pid, signal.SIGKILL)
    assert is_listening(server.url("app"))
    assert not list(home.glob("postgres/draft-*"))


def test_a_copy_of_a_running_home_gets_a_server_of_its_own(server, home, tmp_path):
    ask(server.url("app"), "create table kept as select 42 as answer")
    ask(server.url("app"), "checkpoint")
    with closing(LocalServer(shutil.copytree(home, tmp_path / "copy"))) as copy:
        ask(copy.url("app"), "update kept set answer = 0")
    assert ask(server.url("app"), "select answer from kept") == 42


def test_a_lock_admits_one_at_a_time(home, tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("0")

    def count(_):
        with LocalServer(home).lock("set-up"):
            seen = int(counter.read_text())
            time.sleep(0.01)
            counter.write_text(str(seen + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count, range(8)))
    assert counter.read_text() == "8"


def test_a_home_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match=r"cannot use .*file.*EVALCORE_HOME"):
        LocalServer(tmp_path / "file").url("app")


def test_a_server_that_cannot_start_says_why_and_starts_once_mended(server, home):
    server.url("app")
    server.close()
    settings = home / "postgres/data/postgresql.auto.conf"
    settings.write_text("work_mem = plenty")
    with pytest.raises(StoreError, match=r"did not start.*work_mem"):
        server.url("app")
    settings.write_text("")
    assert is_listening(server.url("app"))


def test_a_failed_fetch_is_explained_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(conda, "CHANNEL", (tmp_path / "missing channel").as_uri())
    with pytest.raises(StoreUnavailableError, match=r"could not be fetched.*network"):
        conda.fetch("postgresql", 17, tmp_path)
    assert not (tmp_path / "postgresql-17").exists()
