"""Every failure gives its cause and its remedy, and no secret."""

import shlex
import socket
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest

NO_ID = "00000000-0000-4000-8000-000000000000"
SECRET = "s3cret-9d41f7"


@pytest.fixture
def closed_port():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("issues --from 2025-03-02 --to 2025-03-01", "Swap"),
        ("issues --from 2025-03-02", "need each other"),
        ("issues --to 2025-03-02", "need each other"),
        ("issues --days 7 --from 2025-03-01 --to 2025-03-02", "--days does not go with"),
        ("issues --from 2025-02-30 --to 2025-03-01", "YYYY-MM-DD"),
        ("issues --days 0", "0 days"),
        ("issues --days many", "evalcore issues --help"),
        ("issues --csv nowhere/issues.csv", "could not be written"),
        ("issues --csv .", "Name a file"),
        ("isues", "Did you mean 'issues'"),
        ("cases", "evalcore cases --help"),
        ("--port 70000", "not a port"),
        ("search x --in title", "--in"),
        ("search x --limit 0", "0 calls"),
        ("search x --after nonsense", "cursor"),
        ("themes", "--intent"),
        (f"rerun {NO_ID}", NO_ID),
        ("rerun '\x1b[2J'", r"\x1b[2J"),
        ("cases add", "--log ID"),
        ("cases add --log 12", "no call 12"),
        ("cases add --log 12 --days 7", "--intent"),
        ("cases add --intent nope", "no thumbs-down"),
        ("cases import absent.csv", "absent.csv"),
        ("cases import absent.csv --column Vraag", "names no header"),
        (f"cases delete {NO_ID}", NO_ID),
        (f"cases approve {NO_ID} latest", NO_ID),
        ("run", "no test cases"),
        ("run --suite nope", "nope"),
        ("run nope", "--suite"),
        (f"run --case {NO_ID}", NO_ID),
        ("run --concurrency 0", "concurrency"),
        ("run --timeout nan", "timeout"),
        ("run --resume", "no unfinished run"),
        ("run --resume nope", "no run nope"),
        ("run --resume ''", "no run"),
        ("run --resume --suite nope", "nope"),
        ("run --resume --case 1", "--case"),
        ("cancel nope", "no run nope"),
        ("compare previous latest", "evalcore run"),
        ("export calls calls.pdf", ".xlsx"),
        ("export feedback out.csv --text leave", "--text does not filter feedback"),
        ("export results out.csv --run nope", "no run nope"),
        ("import calls calls.csv", "connected"),
        ("use demo", "connected"),
        ("forget --yes", "exactly one"),
        ("setup --remove --indexes", "on its own"),
        ("setup --map absent.toml", "absent.toml"),
    ],
)
def test_a_wrong_argument(connected, cli, line, said):
    outcome = cli(*shlex.split(line), *([] if line.startswith(("--", "cases")) else ["--json"]))
    assert said in outcome.refusal()
    assert outcome.out in ("", "Source: connected (through EVALCORE_DATABASE_URL)\n")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"SUPABASE_KEY": SECRET}, "SUPABASE_URL"),
        ({"EVALCORE_DATABASE_URL": ""}, "empty"),
        ({"EVALCORE_TIMEZONE": "Mars/Olympus"}, "EVALCORE_TIMEZONE"),
        ({"EVALCORE_DATABASE_URL": f"postgresql://kim:{SECRET}@127.0.0.1:PORT/hr"}, "EVALCORE_DATABASE_URL"),
        (
            {"EVALCORE_DATABASE_URL": f"postgresql://kim:{SECRET}%zz@127.0.0.1:PORT/hr"},
            "EVALCORE_DATABASE_URL",
        ),
        ({"EVALCORE_DATABASE_URL": f"mysql://kim:{SECRET}@127.0.0.1:PORT/hr"}, "EVALCORE_DATABASE_URL"),
        ({"SUPABASE_URL": "http://127.0.0.1:PORT", "SUPABASE_KEY": f"sb_secret_{SECRET}"}, "SUPABASE_URL"),
    ],
)
def test_a_wrong_setting_or_an_unreachable_database(settings, closed_port, cli, given, said):
    settings |= {name: value.replace("PORT", str(closed_port)) for name, value in given.items()}
    outcome, checkup = cli("issues"), cli("doctor")
    assert said in outcome.refusal() and "thumbs-down" not in outcome.out
    assert checkup.status != 0
    assert SECRET not in outcome.out + outcome.err + checkup.out + checkup.err


def test_a_wrong_password(connected, settings, program):
    settings["EVALCORE_DATABASE_URL"] = connected.url.replace(urlsplit(connected.url).password, SECRET)
    outcome = program("search", "leave")
    assert "password" in outcome.refusal() and SECRET not in outcome.out + outcome.err


def test_a_wrong_key(direct_team, settings, cli):
    for key in (f"sb_secret_{SECRET}", direct_team.api.publishable_key):
        settings |= {"SUPABASE_URL": direct_team.api.url, "SUPABASE_KEY": key}
        outcome = cli("issues")
        assert "SUPABASE_KEY" in outcome.refusal() and key not in outcome.out + outcome.err


def test_missing_functions(new_database, settings, cli):
    settings["EVALCORE_DATABASE_URL"] = new_database()
    assert "evalcore setup" in cli("issues").refusal()


def test_a_failing_agent_leaves_the_saved_reply(add_cases, connected, http_agent, settings, closed_port, cli):
    add_cases("Leave?")
    assert cli("run").status == 0

    http_agent.respond = lambda request: (200, "<html>Welcome</html>")
    [result] = cli("run", "--json").json(status=1)["results"]
    assert result["status"] == "error" and "JSON" in result["error"]

    released = threading.Event()
    http_agent.respond = lambda request: released.wait(60) and "Late."
    [result] = cli("run", "--timeout", 0.1, "--json").json(status=1)["results"]
    released.set()
    assert result["status"] == "timeout" and "0.1 s" in result["error"]

    settings["EVALCORE_AGENT"] = f"http://127.0.0.1:{closed_port}/agent?key={SECRET}"
    down = cli("run")
    assert "agent" in down.refusal() and SECRET not in down.out + down.err
    del settings["EVALCORE_AGENT"]
    assert "EVALCORE_AGENT" in cli("run").refusal()

    assert connected.sql("select last_run_response from ai_test_cases") == [("You asked: Leave?",)]
    assert len(cli("runs", "--json").json()["runs"]) == 3


def test_no_secret_reaches_any_output(team, http_agent, settings, cli):
    settings |= team.environment(http_agent, openai_api_key=f"sk-{SECRET}")
    key = settings.get("SUPABASE_KEY") or urlsplit(team.url).password
    turn = team.turn("Leave?", rating="negative", intent="leave")
    http_agent.respond = lambda request: (500, f"Failed with {dict(http_agent.headers[-1])}")
    lines = [
        *(
            "doctor",
            "issues",
            "search leave",
            "setup --print",
            f"rerun {turn['feedback']}",
            "cases add --intent leave",
        ),
        *(
            "run",
            "runs",
            "compare production latest --junit gate.xml --markdown gate.md",
            "export results results.csv",
        ),
    ]
    outcomes = [cli(*line.split(), *form) for line in lines for form in ([], ["--json"])]
    assert {outcome.status for outcome in outcomes} == {0, 1}
    assert all("Source: connected" in outcome.out + outcome.err for outcome in outcomes)
    assert all(outcome.json(outcome.status)["source"] == "connected" for outcome in outcomes[1::2])
    everything = "".join(outcome.out + outcome.err for outcome in outcomes)
    everything += "".join(file.read_text(encoding="utf-8") for file in Path().glob("*.*"))
    assert "Failed with" in everything
    assert [secret for secret in (key, http_agent.token, SECRET) if secret in everything] == []


def test_a_fault_of_our_own_shows_neither_a_traceback_nor_its_text(connected, cli, monkeypatch):
    monkeypatch.setattr("evalcore.workspace.Workspace.search", lambda *args, **options: int(SECRET))
    outcome = cli("search", "leave")
    assert outcome.status == 2 and "ValueError in test_bad_input.py" in outcome.err
    assert SECRET not in outcome.err and "Traceback" not in outcome.err
