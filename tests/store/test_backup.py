"""The recipe in docs/deploy.md, as it is written there."""

import os
import re
import subprocess
import sys
from pathlib import Path

from evalcore.store.local.programs import find_programs
from tests.parts.new_team import login
from tests.parts.team import TABLES
from tests.store.furnished import furnish, stored, with_models
from tests.store.test_setup import GRANT_DEFAULTS, OPEN_TO_OTHERS

GUIDE = (Path(__file__).parents[2] / "docs" / "deploy.md").read_text(encoding="utf-8")


def follow(program, team, url, folder):
    [recipe] = re.findall(rf"```sh\n({program} .*?)```", GUIDE, re.DOTALL)
    programs = find_programs(team.connection.info.server_version // 10000)
    path = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "EVALCORE_DATABASE_URL": url, "HOME": str(folder)}
    subprocess.run(["sh", "-ec", recipe], cwd=folder, env=environment, check=True)


def test_a_backup_is_restored_whole_and_closed_by_another_role(new_team, http_agent, openai_server, tmp_path):
    old = new_team()
    things = furnish(old, old.connect(http_agent, **with_models(openai_server)), "emu")
    follow("pg_dump", old, old.url, tmp_path)

    new = new_team("select", set_up=False)
    url = login(new, "project_owner", "createrole createdb bypassrls")
    new.sql(f"alter database {new.connection.info.dbname} owner to project_owner")
    new.sql(f"set role project_owner; {GRANT_DEFAULTS['older projects']} {TABLES} reset role")
    follow("pg_restore", new, url, tmp_path)

    assert stored(new) == stored(old)
    assert new.sql(OPEN_TO_OTHERS) == []
    workspace = new.connect(http_agent, database_url=url)
    assert [pair.change for pair in workspace.compare(things.run, workspace.run().run).pairs] == ["same"]
