"""Saving a result costs neither the reply nor what the team's own code wrote."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest


def never_waiting(run):
    assert not (run.note or "").startswith("Waiting to save")


@pytest.mark.parametrize(
    "odd",
    [
        {"callLogId": secrets.token_hex(5_500)},
        {"callLogId": {"id": 1}},
        {"callLogId": True},
        {"logParams": "none"},
        {"logParams": [1]},
        {"logParams": {"retrieved": "[" * 5_000}},
    ],
    ids=["long id", "object as id", "flag as id", "text as params", "list as params", "deep documents"],
)
def test_an_odd_value_beside_a_reply_costs_no_reply(app, http_agent, write, odd):
    write(app, 3)
    http_agent.respond = lambda request: {"reply": "Fine."} | (odd if request["inboundText"] == "1" else {})
    assert [result.reply for result in app.run(progress=never_waiting).results] == 3 * ["Fine."]


def test_a_value_that_the_store_refuses_holds_up_nothing_else(team, app, http_agent, write):
    write(app, ["fine", "model", "reply"])
    http_agent.respond = lambda r: {"reply": r["inboundText"], "logParams": {"model": r["inboundText"]}}
    team.sql(
        "alter table evalcore.results add constraint picky check (model <> 'model' and reply <> 'reply')"
    )
    try:
        results = app.run(progress=never_waiting).results
    finally:
        team.sql("alter table evalcore.results drop constraint picky")
    assert [(r.reply, r.model) for r in results] == [("fine", "fine"), ("model", None), (None, None)]
    assert "could not be stored" in results[2].error


def test_what_the_teams_own_code_commits_during_a_save_is_kept(direct_team, direct, write, until):
    write(direct, 1)
    waiting = (
        "select 1 from pg_stat_activity where wait_event = 'transactionid' and datname = current_database()"
    )
    with psycopg.connect(direct_team.url) as theirs, ThreadPoolExecutor(1) as pool:
        theirs.execute("update ai_test_cases set last_run_response = 'Theirs.', last_run_at = now()")
        running = pool.submit(direct.run)
        until(lambda: direct_team.sql(waiting))
        theirs.commit()
    assert running.result().summary.ok == 1
    kept = {run.kind: direct.results(run.id).results[0].reply for run in direct.runs()}
    assert kept == {"suite": "You asked: 0", "adopted": "Theirs."}
