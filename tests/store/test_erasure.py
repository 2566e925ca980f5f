"""After `forget`, nothing that evalcore holds has that person's or conversation's words."""

import csv
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

import evalcore
from evalcore import CaseDraft
from evalcore.admin.imports import import_logs
from evalcore.admin.sources import local_server
from evalcore.errors import InputError
from evalcore.settings import load_settings
from tests.parts.new_team import client
from tests.parts.team import new_id
from tests.store.furnished import furnish, holding, stored, with_models

WHOM = {
    "id": lambda of: {"person": of.person_id.upper()},
    "name": lambda of: {"person": " mx ZEBRA "},
    "conversation": lambda of: {"conversation": of.conversation.upper()},
}
GONE = {
    "nothing": "select",
    "logs": "truncate ai_call_logs, messages, ai_feedback",
    "case": "delete from ai_test_cases where inbound_text ~ 'zebra'",
    "both": "truncate ai_call_logs, messages, ai_feedback; delete from ai_test_cases where inbound_text ~ 'zebra'",
}


@pytest.fixture
def workspace(direct_team, http_agent, openai_server):
    return direct_team.connect(http_agent, **with_models(openai_server))


@pytest.mark.parametrize(
    ("whom", "gone"),
    [("id", "logs"), ("name", "case"), ("conversation", "nothing"), *((whom, "both") for whom in WHOM)],
)
def test_no_trace_is_left_whatever_the_team_has_deleted(direct_team, workspace, whom, gone):
    zebra, other = furnish(direct_team, workspace, "zebra"), furnish(direct_team, workspace, "okapi")
    shared = workspace.run(zebra.suite).run
    direct_team.sql(GONE[gone])
    others, logs = holding(direct_team, "okapi"), direct_team.sql("table ai_call_logs")

    workspace.forget(**WHOM[whom](zebra))
    assert holding(direct_team, "zebra", zebra.person_id, zebra.conversation, zebra.case) == []
    assert stored(direct_team)["evalcore.embeddings"] == []
    assert holding(direct_team, "okapi") == others
    assert direct_team.sql("table ai_call_logs") == logs
    assert [result.case for result in workspace.results(shared).results] == [other.case]


def test_it_shows_what_it_will_remove_and_a_dump_then_has_none_of_it(team, http_agent, openai_server):
    workspace = team.connect(http_agent, **with_models(openai_server))
    zebra = furnish(team, workspace, "zebra")
    before = stored(team)
    shown = workspace.copies(person=zebra.person_id)
    assert stored(team) == before
    assert (shown.cases, shown.results, shown.verdicts, shown.diagnoses, shown.embeddings) == (1, 4, 1, 1, 1)
    assert shown.case_names == ["Leave for zebra?"]

    def dump():
        return client("pg_dump", team.url, "--table=evalcore.*", "--table=ai_test_cases").lower()

    assert "zebra" in dump()
    assert workspace.forget(person=zebra.person_id) == shown
    assert "zebra" not in dump()


def test_a_deleted_case_that_never_ran_is_found_by_what_was_kept_beside_it(direct_team, workspace):
    first = direct_team.turn("I am zebra", person_name="Zed")
    second = direct_team.turn("And?", conversation=first["conversation"])
    workspace.add_cases(calls=[first["call"], second["call"]], suite="Both turns")
    direct_team.sql("truncate ai_call_logs, messages; delete from ai_test_cases where person_name = 'Zed'")
    assert workspace.forget(person="Zed").cases == 2
    assert holding(direct_team, "zebra", "Both turns") == []


def test_a_case_of_the_teams_own_and_its_variations_are_found_by_its_log(direct_team, workspace):
    turn = direct_team.turn("I am zebra")
    case = {
        "name": "Theirs",
        "person_name": "",
        "inbound_text": "I am zebra",
        "last_run_response": "Hi zebra",
    }
    direct_team.insert("ai_test_cases", case | {"source_log_id": turn["call"]})
    report = workspace.run()
    for question in ("Am I zebra?", "Was I zebra?"):
        report = workspace.try_variation(CaseDraft(inbound_text=question), original=report.results[0])
    assert workspace.forget(conversation=turn["conversation"]).results == 4
    assert holding(direct_team, "zebra") == []


def test_a_second_copy_of_a_deleted_log_and_a_reruns_label_go_too(direct_team, workspace):
    turn, other = direct_team.turn("I am zebra"), direct_team.turn("I am okapi")
    workspace.rerun_turns(workspace.turns(calls=[turn["call"], other["call"]]), label="Theme: zebra")
    workspace.save_case(CaseDraft(inbound_text="I am zebra, from a file", source_log_id=turn["call"]))
    direct_team.sql("truncate ai_call_logs, messages")
    workspace.forget(conversation=turn["conversation"])
    assert holding(direct_team, "zebra") == []
    assert [run.ok for run in workspace.runs()] == [1]


def test_a_case_goes_with_its_runs_even_if_it_has_been_renamed_since(direct_team, workspace):
    case = workspace.save_case(CaseDraft(inbound_text="I am zebra", person_name="Zed"))
    workspace.run()
    workspace.save_case(CaseDraft(id=case.id, inbound_text="I am somebody", person_name="Anonymous"))
    workspace.forget(person="Zed")
    assert holding(direct_team, "zebra") == []


def test_a_namesake_and_a_blank_conversation_id_draw_nobody_else_in(direct_team, workspace):
    one, another = new_id(), new_id()
    calls = [
        direct_team.turn(person, person_id=person, person_name="Jan")["call"] for person in (one, another)
    ]
    direct_team.sql("update ai_call_logs set conversation_id = '', message_id = null")
    workspace.add_cases(calls=calls)
    workspace.forget(person=one)
    assert [case.inbound_text for case in workspace.cases()] == [another]


def test_it_needs_exactly_one_name_and_an_analyst(workspace):
    for names in ({}, {"person": " "}, {"person": "Zed", "conversation": "1"}):
        with pytest.raises(InputError, match="exactly one"):
            workspace.forget(**names)
    with pytest.raises(InputError, match="viewer"):
        workspace.acting("Vic", may_edit=False).forget(person="Zed")


def test_imported_logs_are_erased_too_within_the_organisation(tmp_path):
    at = "2026-03-01T10:00:00Z"
    files = {
        "messages": [
            ("id", "conversation_id", "from_self", "text", "created_at"),
            ("m1", "c1", "false", "I am zebra", at),
            ("m2", "c1", "true", "Hello zebra", at),
            ("m3", "c2", "false", "I am okapi", at),
            ("m4", "rerun-1", "false", "I am zebra", at),
        ],
        "calls": [
            ("id", "message_id", "conversation_id", "user_message", "response_text", "person_name", "org_id",
             "created_at"),
            ("l1", "m1", "c1", "I am zebra", "Hello zebra", "Zed", "a", at),
            ("l2", "m3", "c2", "I am okapi", "Hello okapi", "Oke", "b", at),
            ("l3", "m4", "rerun-1", "I am zebra", "Hello again, zebra", "Zed", "a", at),
        ],
        "feedback": [
            ("id", "message_id", "rating", "comment", "created_at"),
            ("f1", "m2", "negative", "Says zebra", at),
            ("f2", "m3", "negative", "Says okapi", at),
        ],
    }  # fmt: skip
    settings = load_settings(home=tmp_path / "home", org_id="a")
    with closing(local_server(settings.home)) as server:
        for kind, rows in files.items():
            with (tmp_path / "export.csv").open("w", newline="") as file:
                csv.writer(file).writerows(rows)
            import_logs(load_settings(home=settings.home), kind, tmp_path / "export.csv")
        with evalcore.connect(settings) as workspace:
            workspace.add_cases(feedback=["f1"])
            assert workspace.forget(conversation="c2").imported_messages == 0
            removed = workspace.forget(person="Zed")
        dump = client("pg_dump", server.url("imported"))
    assert (removed.cases, removed.imported_calls, removed.imported_messages) == (1, 2, 3)
    assert (dump.count("zebra"), dump.count("okapi")) == (0, 4)


def test_a_large_table_is_searched_for_a_person_in_pieces(direct_team, workspace, monkeypatch):
    now, person = datetime.now(UTC), new_id()
    direct_team.turn("Named", at=now - timedelta(9), person_id=person, person_name="Ann")
    for age in (20, 5, 0):
        call = direct_team.turn(f"Unnamed {age}", at=now - timedelta(age), person_id=person)["call"]
        direct_team.insert(
            "ai_test_cases", {"name": "Theirs", "person_name": "", "inbound_text": "?", "source_log_id": call}
        )
    huge = {"estimated_rows": {"calls": 10_000_000}, "call_span": (now - timedelta(10), now - timedelta(1))}
    status = workspace.status().model_copy(update=huge)
    monkeypatch.setattr(type(workspace), "status", lambda self: status)
    assert workspace.copies(person="ann").cases == 3
