"""Who can use what, and that the team's own use of its tables goes on as before."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg
import pytest

from evalcore import CaseDraft
from evalcore.errors import SetupNeededError, StoreError
from tests.parts.new_team import login
from tests.parts.team import TABLES
from tests.store.furnished import furnish, with_models
from tests.store.operations import by_id, on_logs, on_the_store

LOGS = "messages, ai_call_logs, ai_feedback"
POLICY = "create policy p on ai_test_cases"
UNSECURED = "alter table ai_test_cases disable row level security;"
READABLE = "grant select on ai_test_cases to anon;"
AUTH = "create schema auth; create function auth.uid() returns uuid return null::uuid;"


def problems(workspace):
    return [f"{f.text} {f.remedy}" for f in workspace.check_database() if f.level == "problem"]


@pytest.mark.parametrize("who", ["publishable key", "signed-in user"])
def test_the_public_api_can_use_no_function_and_no_table(direct_team, who):
    api = direct_team.api
    headers = {"apikey": api.publishable_key}
    if who == "signed-in user":
        headers["Authorization"] = f"Bearer {api.user_token()}"
    functions = direct_team.sql("select proname from pg_proc where proname like 'evalcore\\_%'")
    with httpx.Client(base_url=f"{api.url}/rest/v1", headers=headers, trust_env=False) as http:
        answers = [http.post(f"/rpc/{name}", json={"args": "{}"}) for (name,) in functions]
        answers += [http.get("/ai_test_cases"), http.post("/ai_test_cases", json={"name": "x"})]
        assert {answer.json()["code"] for answer in answers} == {"42501"}
        assert http.get("/results", headers={"Accept-Profile": "evalcore"}).is_error


@pytest.mark.parametrize(
    ("rights", "is_public"),
    [
        (UNSECURED + READABLE, True),
        (UNSECURED + "grant select (inbound_text) on ai_test_cases to public", True),
        (f"{READABLE} {POLICY} using (true)", True),
        (f"{AUTH} {READABLE} {POLICY} using (last_run_at is not null or person_id = auth.uid())", True),
        (f"{AUTH} {READABLE} {POLICY} using (person_id = (select auth.uid()))", False),
        (f"{READABLE} {POLICY} for select to anon using (org_id is not null)", True),
        (READABLE, False),
        (f"{READABLE} {POLICY} to authenticated using (true)", False),
    ],
)
def test_no_conversation_is_copied_into_a_table_that_anyone_can_read(new_team, rights, is_public):
    team = new_team()
    team.sql(rights)
    workspace, call = team.connect(), team.turn("A private matter")["call"]
    if is_public:
        with pytest.raises(StoreError, match="publishable key can read"):
            workspace.add_cases(calls=[call])
        with pytest.raises(StoreError, match="publishable key can read"):
            workspace.save_cases([CaseDraft(inbound_text="A private matter")])
        [problem] = problems(workspace)
        team.sql(problem.partition("Run: ")[2].partition(";")[0])
    assert problems(workspace) == []
    assert workspace.add_cases(calls=[call]).added == 1


def test_no_reply_is_copied_into_a_table_that_anyone_can_read(new_team, http_agent):
    team = new_team()
    team.insert("ai_test_cases", {"name": "Theirs", "person_name": "", "inbound_text": "My salary?"})
    team.sql(UNSECURED + READABLE)
    report = team.connect(http_agent).run()
    assert [result.status for result in report.results] == ["ok"]
    assert team.sql("select last_run_response from ai_test_cases") == [(None,)]
    assert "publishable key" in report.summary.note


@pytest.mark.parametrize("shut_out_of", ["everything", "the logs"])
def test_a_role_that_row_security_shuts_out_is_told_so_and_sees_no_empty_list(
    new_team, http_agent, openai_server, tmp_path, shut_out_of
):
    team, models = new_team(set_up=False), with_models(openai_server)
    url = login(team, "reader")
    team.sql(f"grant select on {LOGS} to reader; grant create on schema public to reader")
    team.sql(f"grant create on database {team.connection.info.dbname} to reader")
    admin = team.connect(http_agent, **models)
    reader = team.connect(http_agent, database_url=url, **models)
    (reader if shut_out_of == "the logs" else admin).setup()
    things = furnish(team, admin, "dingo")
    team.sql("grant usage on schema evalcore to reader")
    for objects in ("tables", "functions"):
        team.sql(f"grant all on all {objects} in schema public, evalcore to reader")
    for table in LOGS.split(", "):
        team.sql(f"alter table {table} enable row level security")

    operations = by_id(reader, things) | on_the_store(reader, things, tmp_path)
    if shut_out_of == "the logs":
        operations = {name: operations[name] for name in ("turn", "turns", "add_cases", "rerun", "diagnose")}
    for name, operation in (operations | on_logs(reader, things)).items():
        with pytest.raises(StoreError, match=r"Row-level security shuts .* BYPASSRLS"):
            operation()
            pytest.fail(f"{name} went through")
    [problem] = problems(reader)
    assert problem.startswith("Row-level security shuts")


def test_a_role_without_rights_on_the_functions_is_told_which_key_to_use(direct_team):
    direct = direct_team.connect(database_url=login(direct_team, "guest"))
    with pytest.raises(StoreError, match=r"may not use evalcore's functions.*secret key"):
        direct.issues()


def test_every_writer_can_still_write_anything_after_set_up_with_indexes(new_team, postgres_major):
    team = new_team(TABLES + f"grant all on {LOGS} to anon, authenticated;", server=postgres_major)
    login(team, "agent")
    team.sql(f"grant insert, update on {LOGS} to agent")
    workspace = team.connect()
    workspace.build_indexes()
    assert workspace.status().missing_indexes == []
    long = "é " + secrets.token_hex(150_000)
    for role in ("anon", "authenticated", "agent"):
        team.sql(f"set role {role}")
        texts = dict.fromkeys(("intent", "agent", "model", "person_name", "comment", "auto_analysis"), long)
        team.turn(long, long, rating=long, **texts)
        team.sql("update ai_call_logs set user_message = %s", f"{role} {long}")
    team.sql("reset role")
    assert len(workspace.search("agent").calls) == 3


def test_an_index_build_lets_the_agent_write(new_team):
    team = new_team()
    waiting = "select 1 from pg_stat_activity where query ~* '^create index' and wait_event_type = 'Lock'"
    with ThreadPoolExecutor(1) as pool, psycopg.connect(team.url) as slow_writer:
        # The build has to wait for this transaction, so it is certain to be under way.
        slow_writer.execute("insert into ai_call_logs (user_message) values ('First')")
        building = pool.submit(team.connect().build_indexes)
        while not (team.sql(waiting) or building.done()):
            time.sleep(0.01)
        team.sql("set lock_timeout = '2s'")
        team.turn("Second")
        assert not building.done()
        slow_writer.commit()
        building.result()
    assert team.connect().status().missing_indexes == []


@pytest.mark.parametrize(
    "change",
    [
        "alter table ai_call_logs drop department, drop conversation_id",
        "alter table ai_call_logs alter id drop default, alter id type text, alter message_id type text",
        "alter table ai_call_logs alter user_message type varchar(500), alter created_at type timestamp",
        "alter table ai_feedback alter auto_analysis type jsonb using to_jsonb(auto_analysis)",
        "alter table messages alter conversation_id type text",
        "alter table ai_test_cases drop last_run_tokens, alter source_log_id type text",
    ],
)
def test_the_team_can_change_its_columns_and_doctor_says_what_to_do(new_team, change):
    team = new_team()
    call = team.turn("Still there?", rating="negative")["call"]
    workspace = team.connect()
    workspace.build_indexes()
    team.sql(change)
    [problem] = problems(workspace)
    assert change.split()[2] in problem
    assert "Run `evalcore setup` again" in problem
    workspace.setup()
    workspace.build_indexes()
    assert problems(workspace) == []
    assert workspace.add_cases(calls=[call]).cases[0].inbound_text == "Still there?"


def test_only_the_optional_index_stands_in_the_way_of_a_question_that_is_no_text(new_team):
    team, retype = new_team(), "alter table ai_call_logs alter user_message type jsonb using null"
    team.connect().build_indexes()
    with pytest.raises(psycopg.errors.UndefinedFunction):
        team.sql(retype)
    [(index,)] = team.sql("select indexname from pg_indexes where indexname ~ '^evalcore_calls_question_'")
    team.sql(f"drop index concurrently {index}")
    team.sql(retype)


def test_a_renamed_core_column_is_named_by_doctor_and_by_each_query(new_team):
    team = new_team()
    team.sql("alter table ai_call_logs rename user_message to prompt")
    with pytest.raises(SetupNeededError, match="user_message"):
        team.connect().search("anything")
    [problem] = problems(team.connect())
    assert 'no column "user_message"' in problem
    assert "[calls.columns]" in problem
