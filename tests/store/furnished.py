"""One person's traffic, with a copy of it in everything that evalcore keeps."""

import json
from types import SimpleNamespace

from evalcore import CaseDraft, Checks
from tests.parts.team import new_id


def with_models(openai_server):
    """Settings for a model whose diagnosis repeats the question."""
    openai_server.respond = lambda request: json.dumps({"diagnosis": request["messages"][-1]["content"]})
    service = {"openai_base_url": openai_server.url, "openai_api_key": "unused"}
    return service | {"model": "judge", "embedding_model": "vectors"}


def furnish(team, workspace, word, org=None):
    """Every text of this person holds `word`."""
    who = {"person_id": new_id(), "person_name": f"Mx {word.title()}", "org_id": org}
    opening = team.turn(f"Hello from {word}", f"Hello {word}", **who)
    logged = {"intent": "leave", "retrieved": [{"title": f"File of {word}"}], "system_prompt": f"Help {word}"}
    rated = {"rating": "negative", "comment": f"Bad, says {word}", "auto_analysis": f"Failed {word}"}
    asked = team.turn(
        f"Leave for {word}?", f"No, {word}.", conversation=opening["conversation"], **who, **logged, **rated
    )
    own = SimpleNamespace(**asked, **who, suite="Shared name")

    [case] = workspace.add_cases(feedback=[own.feedback], suite=own.suite).cases
    own.case = case.id
    workspace.save_case(
        CaseDraft(id=case.id, inbound_text=case.inbound_text, checks=Checks(must_contain=[word]))
    )
    own.base = workspace.run(cases=[case.id]).run
    report = workspace.run(cases=[case.id])
    own.run, own.result = report.run, report.results[0].id
    [own.pair] = workspace.compare("production", own.run).pairs
    workspace.judge(own.pair, "better", f"Right for {word}")
    workspace.approve(case.id, own.result)
    own.rerun = workspace.rerun(own.feedback).run
    variation = CaseDraft(inbound_text=f"Holiday for {word}?", **who)
    workspace.try_variation(variation, original=report.results[0], conversation_id=own.conversation)
    assert workspace.diagnose([own.feedback]).diagnoses
    workspace.themes_of("leave", workspace.thumbs_down("leave") * 20, workspace.issues().window)
    own.fix = workspace.mark_fix("leave", workspace.today(), "A better document")
    return own


def stored(team):
    """Every row of evalcore's tables and of ai_test_cases, as text, by table."""
    tables = team.sql(
        "select format('%I.%I', schemaname, tablename) from pg_tables"
        " where schemaname = 'evalcore' or tablename = 'ai_test_cases'"
    )
    return {
        table: sorted(row for (row,) in team.sql(f"select t::text from {table} t")) for (table,) in tables
    }


def holding(team, *words):
    """The stored rows in which one of the words occurs."""
    rows = [f"{table} {row}" for table, rows in stored(team).items() for row in rows]
    return [row for row in rows if any(word.lower() in row.lower() for word in words)]
