"""Cases from calls and thumbs-down, by hand, and from the team's own code."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from evalcore import CaseDraft, Checks
from evalcore.errors import InputError, NotFoundError, StoreError
from evalcore.store.api.jobs import reopen_run

OURS, THEIRS = "0a000000-0000-4000-8000-000000000001", "0b000000-0000-4000-8000-000000000002"
ROW = {"name": "Theirs", "person_name": "Zoë", "conversation_history": []}


def test_a_call_gives_one_case_however_it_is_named(team):
    app, turn = team.connect(), team.turn("Days?", rating="negative", intent="leave")
    [on_question] = team.insert("ai_feedback", {"message_id": turn["question"], "rating": "negative"})

    first = app.add_cases(calls=[turn["call"]], feedback=[turn["feedback"], on_question], suite="a")
    again = app.add_cases(intent="leave", suite="b")

    assert (first.added, again.added) == (1, 0)
    assert [(case.source_log_id, case.suites) for case in again.cases] == [(turn["call"], ["a", "b"])]
    assert len(app.cases()) == 1


def test_two_people_who_keep_the_same_call_or_file_at_once_get_one_case(team):
    app, call = team.connect(), team.turn("Days?")["call"]
    with ThreadPoolExecutor(3) as pool:
        kept = list(pool.map(lambda _: app.add_cases(calls=[call]).added, range(3)))
        imported = list(pool.map(lambda _: app.save_cases([CaseDraft(inbound_text="New")]).added, range(3)))
    assert (sum(kept), sum(imported), len(app.cases())) == (1, 1, 2)


def test_a_call_whose_case_was_deleted_or_written_by_the_team_is_judged_by_what_exists(team):
    app, call = team.connect(), team.turn("Days?")["call"]
    app.add_cases(calls=[call])
    team.sql("delete from ai_test_cases")
    assert app.add_cases(calls=[call]).added == 1
    team.sql("delete from ai_test_cases")
    [theirs] = team.insert("ai_test_cases", ROW | {"inbound_text": "Reworded", "source_log_id": call})
    assert [(case.id, case.inbound_text) for case in app.add_cases(calls=[call]).cases] == [
        (theirs, "Reworded")
    ]


def test_a_thumbs_down_without_a_log_is_kept_and_one_without_a_question_is_counted(team):
    app, turn = team.connect(), team.turn("Days?", rating="negative")
    team.sql("delete from ai_call_logs")
    [bare] = team.insert("ai_feedback", {"rating": "negative"})

    saved = app.add_cases(intent="(unmatched)")

    assert ([case.inbound_text for case in saved.cases], saved.without_question) == (["Days?"], 1)
    assert app.add_cases(feedback=[turn["feedback"]]).added == 0
    with pytest.raises(NotFoundError, match="nothing to replay"):
        app.add_cases(feedback=[bare])


def test_the_history_is_frozen_at_import_and_says_when_it_was_cut(team):
    app, first = team.connect(history_limit=1), team.turn("Days?", "Twelve.", at="2026-06-01Z")
    call = team.turn("And next year?", conversation=first["conversation"])["call"]
    app.add_cases(calls=[call])
    team.sql("update messages set text = 'Edited'")
    [case] = app.add_cases(calls=[call]).cases
    assert ([message.content for message in case.conversation_history], case.history_state) == (
        ["Twelve."],
        "cut",
    )


def test_an_edit_changes_only_the_fields_that_it_sets(team):
    app = team.connect()
    checks = Checks(must_contain=["25"], expected_intent="leave")
    case = app.save_case(
        CaseDraft(inbound_text="Days?", department="HR", person_id="no uuid", suites=["a"], checks=checks)
    )
    edited = app.save_case(
        CaseDraft(id=case.id, inbound_text="Hours\0?", department=None, checks=Checks(must_contain=[]))
    )
    changes = {"inbound_text": "Hours\ufffd?", "department": None, "checks": Checks(expected_intent="leave")}
    changes["name"] = "Hours\ufffd?"
    assert edited == case.model_copy(update=changes) and edited.person_id == "no uuid"
    for draft in (CaseDraft(inbound_text=" "), CaseDraft(inbound_text="x", suites=[" "])):
        with pytest.raises(InputError):
            app.save_case(draft)


def test_the_list_is_paged_in_order_and_narrowed_by_suite_and_text(team, monkeypatch):
    monkeypatch.setattr("evalcore.suites.cases._CASES_A_REQUEST", 7)
    app, questions = team.connect(), [f"Één {n}%" for n in range(30)]
    app.save_cases([CaseDraft(inbound_text=q, suites=["odd"] * (n % 2)) for n, q in enumerate(questions)])
    assert [case.inbound_text for case in app.cases()] == questions
    page = app.case_page(suite="odd", text="een 1", offset=1, limit=2)
    assert ([c.inbound_text for c in page.cases], page.total, page.suites) == (
        ["Één 11%", "Één 13%"],
        7,
        {"odd": 15},
    )
    assert app.case_page(text="_").total == 0


def test_odd_rows_of_the_teams_own_code_hide_and_stop_no_others(team, http_agent):
    histories = {
        "list": [{"role": "user", "content": "Hi", "at": 1}],
        "encoded twice": '"[{\\"role\\": \\"user\\", \\"content\\": \\"Hi\\"}]"',
        "null": "null",
        "object": {"role": "user"},
        "tool": [{"role": "tool", "content": None}],
        "": [],
    }
    team.insert(
        "ai_test_cases", *(ROW | {"inbound_text": q, "conversation_history": h} for q, h in histories.items())
    )
    app = team.connect(http_agent)
    before = app.cases()

    report = app.run()

    assert {case.inbound_text for case in before if case.history_state == "unreadable"} == {"object", "tool"}
    hi = [{"role": "user", "content": "Hi"}]
    sent = {request["inboundText"]: request["overrideHistory"] for request in http_agent.requests}
    assert sent == {"list": hi, "encoded twice": hi, "null": []}
    assert (report.summary.ok, report.summary.errors) == (3, 3)
    assert len(app.compare(None, report.run).pairs) == 6
    assert [case.id for case in app.cases()] == [case.id for case in before]


def test_nothing_is_copied_into_a_table_that_anyone_can_read(team):
    app, call = team.connect(), team.turn("Private")["call"]
    team.sql("grant select on ai_test_cases to anon; create policy open on ai_test_cases using (true)")
    try:
        with pytest.raises(StoreError, match="Anyone with the publishable key"):
            app.add_cases(calls=[call])
    finally:
        team.sql("revoke select on ai_test_cases from anon; drop policy open on ai_test_cases")
    assert app.cases() == []


def test_a_viewer_can_change_nothing(team, http_agent, openai_server, tmp_path):
    app = team.connect(http_agent, model="m", openai_base_url=openai_server.url)
    turn = team.turn("Days?", rating="negative")
    [case] = app.add_cases(calls=[turn["call"]]).cases
    report, draft = app.run(), CaseDraft(inbound_text="New")
    reopen_run(app.store, run=report.run)
    (tmp_path / "cases.csv").write_text("question\nNew")
    viewer = app.acting("viewer", may_edit=False).acting("viewer")
    [pair] = viewer.compare(None, report.run).pairs
    before = (app.cases(), app.runs())

    for change in (
        lambda: viewer.add_cases(calls=[turn["call"]], suite="new"),
        lambda: viewer.save_case(draft),
        lambda: viewer.import_cases(tmp_path / "cases.csv"),
        lambda: viewer.delete_cases([case.id]),
        lambda: viewer.approve(case.id, report.results[0].id),
        viewer.run,
        lambda: viewer.run(background=True),
        lambda: viewer.rerun(turn["feedback"]),
        lambda: viewer.try_variation(draft),
        lambda: viewer.resume(report.run),
        lambda: viewer.resume(report.run, background=True),
        lambda: viewer.work(report.run),
        lambda: viewer.cancel(report.run),
        lambda: viewer.judge(pair, "worse"),
        lambda: viewer.diagnose([turn["feedback"]]),
    ):
        with pytest.raises(InputError, match="A viewer"):
            change()

    assert (app.cases(), app.runs()) == before
    assert (len(http_agent.requests), openai_server.requests, app.verdicts(report.run)) == (1, [], [])


def test_an_organisation_reaches_only_its_own_cases_runs_and_logs(team, http_agent):
    ours, theirs = (team.connect(http_agent, org_id=org) for org in (OURS, THEIRS))
    turn = team.turn("Their question", "Their reply", org_id=THEIRS, intent="leave")
    [case] = theirs.add_cases(calls=[turn["call"]], suite="secret").cases
    report = theirs.run()
    [pair] = theirs.compare(None, report.run).pairs
    theirs.judge(pair, "better")

    assert (ours.cases(), ours.case_page().suites, ours.runs()) == ([], {}, [])
    assert ours.intent_proof("leave").judged == 0
    for reach in (
        lambda: ours.add_cases(calls=[turn["call"]]),
        lambda: ours.save_case(CaseDraft(id=case.id, inbound_text="x")),
        lambda: ours.delete_cases([case.id]),
        lambda: ours.approve(case.id, report.results[0].id),
        lambda: ours.run(cases=[case.id]),
        lambda: ours.results(report.run),
        lambda: ours.resume(report.run),
        lambda: ours.cancel(report.run),
        lambda: ours.compare(None, report.run),
        lambda: ours.judge(pair, "worse"),
        lambda: ours.verdicts(report.run),
    ):
        with pytest.raises(NotFoundError):
            reach()

    naming_theirs = CaseDraft(id=case.id, inbound_text="Ours", org_id=THEIRS, source_log_id=turn["call"])
    [own] = ours.save_cases([naming_theirs]).cases
    assert (own.org_id, theirs.case(case.id).inbound_text) == (OURS, "Their question")
    run = ours.run().run
    assert ours.compare("production", run).pairs[0].previous is None
    team.connect(http_agent).run()
    assert ours.case(own.id).last_run == run
