"""Two releases on one database, as a team's app and its CI are. The other release is an edited copy."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

import evalcore
from evalcore.admin.sources import local_server
from evalcore.errors import SetupNeededError, StoreError
from evalcore.store.fingerprint import bare_statements


class Release:
    def __init__(self, folder):
        self.folder, self.sql = folder, folder / "evalcore/store/sql"
        shutil.copytree(Path(evalcore.__file__).parent, folder / "evalcore")

    def append(self, name, text):
        with (self.sql / name).open("a") as file:
            file.write(text)

    def run(self, environment, *arguments):
        command = [sys.executable, *arguments]
        environment = os.environ | environment | {"PYTHONPATH": str(self.folder)}
        return subprocess.run(command, env=environment, cwd=self.folder, capture_output=True, text=True)

    def refusal(self, team, command="runs"):
        done = self.run(team.environment(), "-m", "evalcore", command)
        return " ".join(done.stderr.split()) if done.returncode else None


@pytest.fixture
def other(tmp_path):
    return Release(tmp_path / "other")


def test_comments_layout_and_files_ask_for_no_set_up(new_team, other):
    team = new_team()
    for path in other.sql.rglob("*.sql"):
        text = re.sub(r"(?m)^( *)-- ", r"\1-- That's reworded; ", path.read_text())
        path.write_text(re.sub(r"(?m)^    (?= *(select|from|where|perform|if|end)\b)", "\n\t", text))
    *_, last_but_one, last = sorted(other.sql.glob("functions/*.sql"))
    stays, start, moves = last.read_text().rpartition("create function")
    last.write_text(stays)
    other.append(last_but_one, start + moves)
    last.rename(last.with_name("99_renamed.sql"))
    for name in ("local_tables.sql", "local_functions.sql", "remove.sql"):
        other.append(name, "select 1;")

    assert other.refusal(team) is None
    assert other.refusal(team, "setup") is None
    assert team.connect().runs() == []


def test_a_changed_function_asks_for_set_up(new_team, other):
    team = new_team()
    path = other.sql / "functions/10_frame.sql"
    path.write_text(path.read_text().replace("'Upgrade evalcore.'", "'Upgrade  evalcore.'"))
    assert "Run `evalcore setup`" in other.refusal(team)
    assert other.refusal(team, "setup") is None
    assert other.refusal(team) is None
    with pytest.raises(SetupNeededError):
        team.connect().runs()


def test_a_migration_runs_once_by_its_name_and_shuts_the_older_release_out(new_team, other):
    team = new_team()
    version = team.connect().status().version
    # It sorts before one that has been applied, as after a merge of two branches.
    other.append("migrations/001_very_new.sql", "create table evalcore.added (id integer);")
    assert "Run `evalcore setup`" in other.refusal(team)
    assert [other.refusal(team, command) for command in ("setup", "setup", "runs")] == [None] * 3
    assert team.sql("select version, (select count(*) from evalcore.added) from evalcore.installation") == [
        (version + 1, 0)
    ]
    for operation in (team.connect().runs, team.connect().setup):
        with pytest.raises(StoreError, match="newer evalcore"):
            operation()


def test_the_first_release_which_sends_a_number_is_told_to_upgrade(direct_team):
    with pytest.raises(psycopg.Error, match="newer evalcore"):
        direct_team.sql("select evalcore_status(%s)", '{"version": 1, "revision": "first", "zone": "UTC"}')


def test_a_local_database_follows_its_own_sql(other, tmp_path):
    home = tmp_path / "home"
    with closing(local_server(home)) as server:
        evalcore.connect(home=home, source="imported").close()
        other.append("local_tables.sql", "create table if not exists public.added ();")
        opening = "import evalcore; evalcore.connect(source='imported')"
        assert other.run({"EVALCORE_HOME": str(home)}, "-c", opening).stderr == ""
        with psycopg.connect(server.url("imported")) as connection:
            assert connection.execute("table added").fetchall() == []


@pytest.mark.parametrize(
    ("one", "another"),
    [
        ("select f(a,b) -- it's\n;", "select f(\n\ta, /* it's */ b\n);\n"),
        ("do $$ begin -- one\n x; end $$", "do $$\nbegin\n    x; -- two\nend\n$$"),
        ("execute $q$\n select 1 -- one\n$q$", "execute $q$\nselect\n1\n$q$"),
    ],
)
def test_these_are_the_same_sql(one, another):
    assert bare_statements(one) == bare_statements(another)


@pytest.mark.parametrize(
    "literal", ["'{}'", "'it''s {}'", r"E'it\'s {}'", r"'\', '{}'", '"{}"', "$e${}$e$", "$e$it's$e$, '{}'"]
)
def test_dashes_and_spacing_in_a_literal_count(literal):
    texts = ["a b", "a  b", "a,b", "a, b", "a -- b", "a -- c", "a /* b */", "a /* c */"]
    bodies = [f"do $$ begin perform {literal.format(text)};\nend $$;" for text in texts]
    assert len({tuple(bare_statements(body)) for body in bodies}) == len(texts)


def test_a_body_is_one_statement_so_that_the_order_within_it_counts():
    assert len(bare_statements("do $$ a; $1; $q$\nb;$q$; c; $$; select ';'; do $x$\nd; e; $x$;")) == 3
