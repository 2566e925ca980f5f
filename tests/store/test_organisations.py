"""With an organisation set, nothing of another can be read or changed, whichever ids are passed."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from evalcore import CaseDraft, Workspace, connect
from evalcore.errors import InputError, NotFoundError
from tests.parts.team import TABLES, new_id
from tests.store.furnished import furnish, holding, stored, with_models
from tests.store.operations import by_id, on_logs, on_the_store

A, B = new_id(), new_id()


@pytest.fixture
def two(team, http_agent, openai_server):
    """Organisation A's workspace, and the things of A and of B."""
    a, b = (team.connect(http_agent, org_id=org, **with_models(openai_server)) for org in (A, B))
    ours, theirs = furnish(team, a, "aardvark", A), furnish(team, b, "bison", B)
    http_agent.requests.clear()
    openai_server.requests.clear()
    return a, ours, theirs


def test_no_operation_is_left_out_of_these_tests(direct_team, tmp_path):
    a, theirs = direct_team.connect(), SimpleNamespace(case="1", org_id=B)
    tested = {
        name.split()[0] for name in by_id(a, theirs) | on_logs(a, theirs) | on_the_store(a, theirs, tmp_path)
    }
    tested |= {"acting", "doctor", "check_database", "rerun_turns", "remove"}
    on_the_schema = {"setup", "build_indexes"}
    without_rows = {"agent_name", "blind_pairs", "themes_of", "now", "today", "close"}
    without_rows |= {"editing", "window", "given_window"}
    methods = {name for name in dir(Workspace) if name[0] != "_" and callable(getattr(Workspace, name))}
    assert methods - tested - on_the_schema - without_rows == set()


def test_an_id_of_another_organisation_names_nothing(team, two, http_agent, openai_server):
    a, ours, theirs = two
    before = stored(team)
    mixed = {
        "their run as the base": lambda: a.compare(theirs.base, ours.run),
        "their case in our run": lambda: a.compare_case(theirs.case, ours.run),
        "their result as our reference": lambda: a.approve(ours.case, theirs.result),
        "their case among ours": lambda: a.delete_cases([ours.case, theirs.case]),
        "acting for them": lambda: a.acting("Ann", org=B).case(theirs.case),
    }
    for name, operation in (by_id(a, theirs) | mixed).items():
        with pytest.raises(NotFoundError) as caught:
            operation()
            pytest.fail(f"{name} went through")
        assert "bison" not in str(caught.value)
    assert stored(team) == before
    assert http_agent.requests == openai_server.requests == []


def test_lists_exports_and_writes_stay_within_the_organisation(team, two, http_agent, tmp_path):
    a, ours, theirs = two
    signs = ("bison", B, theirs.case, theirs.call, theirs.run, theirs.rerun, theirs.fix.id)
    before = holding(team, *signs)
    for name, operation in (on_logs(a, theirs) | on_the_store(a, theirs, tmp_path)).items():
        answer = repr(operation()).lower()
        assert [sign for sign in signs if sign in answer] == [], name
    assert holding(team, *signs) == before
    assert {request["orgId"] for request in http_agent.requests} == {A}
    assert (a.issues().total.negative, a.issues().total.calls) == (1, 2)
    assert a.status(choices=True).organisations == [A]
    assert "1 of the newest 1 feedback rows" in repr(a.doctor())
    assert a.case(ours.case).inbound_text == "Leave for aardvark?"


def test_a_case_that_names_another_organisations_log_does_not_show_it(direct_team, http_agent):
    a, theirs = direct_team.connect(http_agent, org_id=A), direct_team.turn("bison", "bison", org_id=B)
    case = a.save_case(CaseDraft(inbound_text="Mine", source_log_id=theirs["call"]))
    assert "bison" not in repr(a.compare("production", a.run(cases=[case.id]).run))


def test_a_rating_that_names_another_organisations_message_does_not_show_it(direct_team):
    a, theirs = direct_team.connect(org_id=A), direct_team.turn("bison", "bison", org_id=B)
    row = {"message_id": theirs["reply"], "rating": "negative", "org_id": A, "created_at": datetime.now(UTC)}
    direct_team.insert("ai_feedback", row)
    ratings = a.thumbs_down()
    assert "bison" not in repr((ratings, a.turns(feedback=[rating.id for rating in ratings])))


def test_erasing_a_replay_of_a_borrowed_turn_leaves_its_owners_copies(direct_team, http_agent):
    a, b = (direct_team.connect(http_agent, org_id=org) for org in (A, B))
    turn = b.turn(call=direct_team.turn("bison", person_name="Bo", org_id=B)["call"])
    theirs = b.rerun_turns([turn])
    a.rerun_turns([turn])
    assert a.forget(person="Bo").results == 1
    assert b.results(theirs.run) == theirs


def test_a_row_without_an_organisation_takes_that_of_its_message_or_log(team):
    by_message = team.turn("By message", rating="negative", org_id=A)
    by_log = team.turn("By log", rating="negative", org_id=A)
    team.turn("Of nobody", rating="negative")
    team.sql("update ai_feedback set org_id = null")
    team.sql("update ai_call_logs set org_id = null where id = %s", by_message["call"])
    team.sql("update messages set org_id = null where conversation_id = %s", by_log["conversation"])
    case = {"name": "Theirs", "person_name": "", "inbound_text": "By source"}
    team.insert("ai_test_cases", case | {"source_log_id": by_message["call"]}, case)

    a, b = team.connect(org_id=A.upper()), team.connect().acting(None, org=B)
    assert {call.question for call in a.search().calls} == {"By message", "By log"}
    assert {rating.question for rating in a.thumbs_down()} == {"By message", "By log"}
    assert [(case.inbound_text, case.org_id) for case in a.cases()] == [("By source", A)]
    assert (b.search().calls, b.thumbs_down(), b.cases()) == ([], [], [])


def test_where_nothing_ties_a_row_to_an_organisation_everything_is_refused(
    new_team, direct_team, http_agent, openai_server, tmp_path
):
    things = furnish(direct_team, direct_team.connect(http_agent, **with_models(openai_server)), "coati")
    team = new_team(TABLES + "alter table messages drop org_id; alter table ai_call_logs drop org_id;")
    a = team.connect(http_agent, org_id=A, **with_models(openai_server))
    for name, operation in (
        by_id(a, things) | on_logs(a, things) | on_the_store(a, things, tmp_path)
    ).items():
        with pytest.raises(InputError, match="org_id column"):
            operation()
            pytest.fail(f"{name} went through")
    assert not a.doctor().healthy


def test_an_organisation_beside_ready_settings_is_not_ignored(direct_team):
    with pytest.raises(InputError, match="org_id"):
        connect(direct_team.connect().settings, org_id=new_id())
