"""Cases and runs on tables that differ from the usual ones."""

import psycopg
import pytest

import evalcore
from evalcore import CaseDraft
from evalcore.admin.setup import setup_sql

TABLES = """
create table messages (
    id bigint primary key, conversation_id bigint, from_self boolean, text text, created_at timestamp);
create table ai_call_logs (
    id bigint primary key, message_id bigint, user_message text, response_text text, agent text, intent text,
    latency_ms integer, created_at timestamp);
create table ai_feedback (
    id bigint primary key, message_id bigint, rating text, comment text, auto_analysis text, created_at timestamp);
create table ai_test_cases (
    id {id} primary key, name text, person_name text, department text, conversation_history text, inbound_text text,
    source_log_id bigint, last_run_at timestamp, last_run_response text, last_run_latency_ms bigint,
    last_run_tokens bigint, last_run_call_log_id bigint);
insert into messages values (1, 1, false, 'Hi', '2026-06-01'), (2, 1, false, 'Days?', '2026-06-02');
insert into ai_call_logs values (5, 2, 'Days?', 'Logged.', 'v1', 'leave', 9, '2026-06-02');
"""


@pytest.fixture(params=["bigint", "bigserial", "text"])
def database(request, new_database):
    url = new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(TABLES.format(id=request.param))
        connection.execute(setup_sql())
        yield url, connection


def test_the_whole_loop_works_on_core_columns_of_other_types(database, http_agent):
    url, connection = database
    http_agent.respond = lambda _: {"reply": "Now.", "callLogId": "not a number"}
    with evalcore.connect(database_url=url, agent=http_agent.url, agent_token=http_agent.token) as app:
        [case] = app.add_cases(calls=["5"]).cases
        first = app.run()
        assert http_agent.requests[0]["overrideHistory"] == [{"role": "user", "content": "Hi"}]
        assert (first.summary.note, app.case(case.id).last_run_response) == (None, "Now.")
        assert app.compare(None, first.run).pairs[0].previous == "Logged."

        # A new case must not come by the id, and so the results, of a deleted one.
        app.delete_cases([case.id])
        new = app.save_case(CaseDraft(inbound_text="Another", person_id="7"))
        assert new.id != case.id and (new.last_status, new.person_id) == (None, "7")

        connection.execute(
            "insert into ai_test_cases (id, inbound_text, last_run_at, last_run_response, last_run_latency_ms)"
            " values ('99', 'Theirs', '-infinity', 'Before.', 1780000000000)"
        )
        assert len(app.cases()) == 2
        pairs = app.compare(None, app.run().run).pairs
        assert {pair.question: pair.previous for pair in pairs} == {"Another": None, "Theirs": "Before."}
