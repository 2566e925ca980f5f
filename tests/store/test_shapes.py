"""Differently shaped schemas give the same answers for the same traffic."""

import re
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from evalcore import CaseDraft, Window
from tests.parts.team import TABLES

FOLDER = Path(__file__).with_name("shapes")
SHAPES = ["uuids", "core_numbers", "text_and_json", "renamed", "mixed_ids", "views_and_partitions"]
DAY = Window(date(2026, 6, 10), date(2026, 6, 10))
BELGIUM = "En 100% in België?"
BEFORE_BELGIUM = [("user", "Hoe vraag ik verlof aan?"), ("assistant", "Via het portaal.")]


@pytest.fixture
def shaped(new_team):
    def create(shape):
        tables = [(FOLDER / f"{name}.sql").read_text(encoding="utf-8") for name in ("traffic", shape)]
        team = new_team((TABLES if shape == "uuids" else "") + "".join(tables), set_up=False)
        mapping = FOLDER / f"{shape}.toml"
        team.connect().setup(mapping if mapping.exists() else None)
        return team

    return create


def said(history):
    return [(message.role, message.content) for message in history]


def check_reading(workspace):
    issues = workspace.issues(DAY).intents
    assert {i.intent: (i.negative, i.positive, i.calls, i.latest_diagnosis) for i in issues} == {
        "leave": (1, 1, 2, "Nothing on Belgium."),
        "payroll": (1, 0, 1, "Wrong month."),
        "(unmatched)": (1, 0, 0, None),
        "(no intent)": (0, 0, 1, None),
    }
    first = workspace.search("VERLOF", limit=1)
    found = first.calls + workspace.search("VERLOF", after=first.next).calls
    assert [call.question for call in found] == ["Verlof on the day after", "Hoe vraag ik verlof aan?"]
    [call] = workspace.search("belgie 0%", window=DAY).calls
    assert call.created_at == datetime(2026, 6, 9, 22, 33, tzinfo=UTC)
    assert call in workspace.search(call.id).calls
    turn = workspace.turn(call=call.id)
    assert (said(turn.history), turn.rating.rating) == (BEFORE_BELGIUM, "negative")
    [rating] = workspace.thumbs_down("payroll", DAY)
    turn = workspace.turn(feedback=rating.id)
    assert [text for _, text in said(turn.history)] == [f"Line {n}" for n in range(4, 19)]
    assert (turn.question, turn.history_state) == ("Line 19", "cut")


def check_replaying(workspace, agent):
    [case] = workspace.add_cases(intent="leave", window=DAY, suite="Leave").cases
    assert (case.inbound_text, said(case.conversation_history)) == (BELGIUM, BEFORE_BELGIUM)
    assert workspace.add_cases(calls=[case.source_log_id]).added == 0
    report = workspace.run("Leave")
    assert [(m["role"], m["content"]) for m in agent.requests[-1]["overrideHistory"]] == BEFORE_BELGIUM
    assert (report.summary.note, workspace.case(case.id).last_run_response) == (None, f"You asked: {BELGIUM}")
    [pair] = workspace.compare(None, report.run).pairs
    assert pair.previous == "Dat weet ik niet."
    assert workspace.save_case(CaseDraft(id=case.id, name="New", inbound_text=BELGIUM)).name == "New"
    assert workspace.forget(conversation=pair.conversation_id).cases == 1
    assert workspace.cases("Leave") == []


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_read_and_replayed_alike_directly_and_through_the_api(shaped, shape, http_agent):
    team = shaped(shape)
    direct = team.connect(http_agent)
    check_reading(direct)
    check_replaying(direct, http_agent)
    assert direct.doctor().healthy

    # What was just erased could otherwise not be saved again.
    team.sql("truncate evalcore.erased")
    direct.build_indexes()
    assert direct.index_plan().indexes == []
    team.transport = "supabase"
    through_api = team.connect(http_agent)
    # As on a new Supabase project, the secret key has no rights until the team gives those that doctor names.
    for finding in through_api.check_database():
        if finding.subject == "Rights":
            team.sql(finding.remedy.partition("run: ")[2])
    assert through_api.doctor().healthy
    check_reading(through_api)
    check_replaying(through_api, http_agent)


def test_set_up_without_a_file_keeps_the_mapping(shaped):
    workspace = shaped("renamed").connect()
    workspace.setup()
    check_reading(workspace)


def test_a_case_of_the_team_is_listed_and_a_deleted_number_is_not_used_again(shaped, http_agent):
    workspace = shaped("text_and_json").connect(http_agent)
    assert [(case.id, case.name) for case in workspace.cases()] == [("7", "Theirs")]
    [deleted] = workspace.add_cases(calls=["l3"]).cases
    assert deleted.source_log_id == "l3"
    workspace.run()
    workspace.delete_cases([deleted.id])
    new = workspace.save_case(CaseDraft(inbound_text="Something else"))
    assert (new.last_status, new.last_run) == (None, None) and new.id != deleted.id


def test_doctor_names_absent_columns_and_what_they_would_have_fed(shaped):
    [finding] = [f for f in shaped("core_numbers").connect().check_database() if f.subject == "Columns"]
    assert "calls.retrieved (the documents that production retrieved)" in finding.text
    assert "calls.intent" not in finding.text


def test_doctor_says_that_views_and_partitions_need_indexes_by_hand(shaped):
    workspace = shaped("views_and_partitions").connect()
    [finding] = [f for f in workspace.check_database() if f.subject == "Indexes"]
    assert "by hand" in finding.remedy


def test_the_guides_mapping_file_and_index_recipe_work(new_team, tmp_path):
    guide = (FOLDER.parents[2] / "docs" / "connect.md").read_text(encoding="utf-8")
    (tmp_path / "mapping.toml").write_text(re.findall("```toml\n(.*?)```", guide, re.DOTALL)[0])
    listing, recipe = re.findall("```sql\n(.*?)```", guide, re.DOTALL)
    team = new_team(
        """create schema agent;
        create table agent.llm_calls (id int, message_id int, prompt text, completion text, created_at timestamptz)
            partition by range (created_at);
        create table logs_2026 partition of agent.llm_calls default;
        create table chat_messages (id int, conversation_id int, role text, content text, created_at timestamp);
        create table votes (id int, message_id int, score int, created_at timestamp);""",
        set_up=False,
    )
    assert team.connect().setup(tmp_path / "mapping.toml").tables["cases"] == "agent.ai_test_cases"
    [(name, table, _)] = [index for index in team.sql(listing) if "calls_time" in index[0]]
    for statement in recipe.replace("NAME", name).replace("ai_call_logs", table).splitlines():
        team.sql(statement.replace("alter index ", "alter index agent."))
    assert name not in [index[0] for index in team.sql(listing)]


def test_the_architecture_page_shows_the_sql_that_its_mapping_generates(new_team, tmp_path):
    page = (FOLDER.parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")
    [mapping], [shown] = (re.findall(f"```{kind}\n(.*?)```", page, re.DOTALL) for kind in ("toml", "sql"))
    (tmp_path / "mapping.toml").write_text(mapping)
    team = new_team(TABLES + f"create table {re.search('`(chat .*?)`', page)[1]};", set_up=False)
    team.sql("alter table ai_call_logs alter message_id type bigint using null")
    team.sql("alter table ai_feedback alter message_id type bigint using null")
    team.connect().setup(tmp_path / "mapping.toml")
    [(generated,)] = team.sql("select prosrc from pg_proc where proname = 'message_rows'")
    assert generated.split() == shown.split()
