"""The path of an agent's URL may be its password."""

from pathlib import Path

from evalcore import CaseDraft
from tests.cli.driver import in_process
from tests.store.furnished import holding

SECRET = "hunter2-tr0ub4dor"


def test_it_is_in_no_row_report_or_message(direct_team, http_agent, tmp_path):
    http_agent.token = None
    http_agent.respond = lambda _: (500, f"Cannot POST /agent/{SECRET}: the hook {SECRET} is off")
    environment = direct_team.environment(f"{http_agent.url}/{SECRET}")
    direct_team.connect().save_case(CaseDraft(inbound_text="Hi"))
    reports = ["--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "report.md"]
    commands = (
        ["run", "--json"],
        ["compare", "previous", "latest", *reports],
        ["runs", "--json"],
        ["doctor"],
    )
    shown = [repr(in_process(environment, command)) for command in commands]
    shown += [path.read_text(encoding="utf-8") for path in reports[1::2]]
    assert "Cannot POST" in shown[-2]
    assert [text for text in shown if "hunter2" in text] == holding(direct_team, "hunter2") == []


def test_set_up_takes_it_out_of_earlier_runs(new_team):
    dump = (Path(__file__).with_name("stored_formats") / "version_1.sql").read_text(encoding="utf-8")
    team = new_team(dump.replace("agent.example/turn", f"agent.example/hook/{SECRET}"), set_up=False)
    said = "The agent at http://agent.example{0} answered HTTP 404: “Cannot POST {0}, no hook {1}”."
    error = said.format(f"/hook/{SECRET}", SECRET)
    team.sql("update evalcore.runs set note = %s", error)
    team.sql("update evalcore.results set error = %s", error)
    team.sql(
        "update evalcore.run_items set production = production || jsonb_build_object('error', %s::text)",
        error,
    )
    team.sql("analyze")
    workspace = team.connect()
    workspace.setup()
    assert holding(team, "hunter2") == team.sql("select 1 from pg_stats s where s::text ~ 'hunter2'") == []
    assert {(run.agent, run.note) for run in workspace.runs()} == {
        ("http://agent.example/***", said.format("/***", "***"))
    }
