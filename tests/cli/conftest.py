import pytest

from evalcore import CaseDraft
from tests.cli.driver import finish, in_process, start


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """The environment of every command in a test, which runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("COLUMNS", "LINES"):  # pytest-xdist sets them.
        monkeypatch.delenv(name, raising=False)
    return {"EVALCORE_HOME": tmp_path / "home", "EVALCORE_TIMEZONE": "Europe/Amsterdam"}


@pytest.fixture
def cli(settings):
    return lambda *args, **options: in_process(settings, args, **options)


@pytest.fixture
def program(settings):
    return lambda *args, **options: finish(start(settings, args, **options))


@pytest.fixture
def connected(settings, direct_team, http_agent):
    """Points the commands at the team's database and its agent."""
    settings |= direct_team.environment(http_agent)
    return direct_team


@pytest.fixture
def add_cases(connected):
    """Gives the ids of new cases with these questions."""

    def add(*questions, **fields):
        workspace = connected.connect()
        return [workspace.save_case(CaseDraft(inbound_text=question, **fields)).id for question in questions]

    return add
