"""Run against run, against production and against a reference."""

import pytest

from evalcore import CaseDraft, Checks
from evalcore.errors import NotFoundError


def changes(comparison):
    return {pair.question: pair.change for pair in comparison.pairs}


def test_runs_pair_by_case_and_list_the_unpaired(app, write):
    a, b, c, d = write(app, "ABCD")
    one, two = app.run(cases=[a, b, c]).run, app.run(cases=[c, a, d], repeat=3).run

    forward, backward = app.compare(one, two), app.compare(two, one)

    assert changes(forward) == {"A": "same", "C": "same", "B": "removed", "D": "added"}
    assert changes(backward) == {"A": "same", "C": "same", "B": "added", "D": "removed"}
    assert {(p.case, p.previous, p.current) for p in forward.pairs} == {
        (p.case, p.current, p.previous) for p in backward.pairs
    }


def test_each_pair_is_labelled_and_the_largest_change_comes_first(app, write, replay):
    write(app, ["same", "wording", "content", "error"])
    one = replay(*4 * ["You have 12 days left."]).run
    two = replay(
        "You have 12 days left.", "There are twelve days left.", "You have 21 days left.", (500, "")
    ).run

    error, content, *_ = pairs = app.compare(one, two).pairs

    assert [(pair.question, pair.change) for pair in pairs] == [
        (label, label) for label in ("error", "content", "wording", "same")
    ]
    assert list(map(str, content.facts)) == ["12 days → 21 days"]
    assert error.current is None and "HTTP 500" in error.current_side.results[0].error
    assert changes(app.compare(two, one))["error"] == "error"


def test_repeats_are_real_calls_and_are_shown_together(app, http_agent, write, replay):
    write(app, ["Days?"])
    x, y = "You have 12 days.", "You have 21 days."
    steady, varying = replay(x, x, x, repeat=3).run, replay(x, x, y, repeat=3).run
    [pair] = app.compare(steady, varying).pairs
    assert len(http_agent.requests) == 6
    assert [result.reply for result in pair.current_side.results] == [x, x, y]
    assert (pair.change, pair.newly_unstable) == ("unstable", True)


def test_long_replies_that_differ_in_the_last_word_are_whole_and_changed(app, write, replay):
    write(app, ["Policy?"])
    old, new = ("word " * 3000 + last for last in ("Monday", "Friday"))
    [pair] = app.compare(replay(old).run, replay(new).run).pairs
    assert (pair.previous, pair.current) == (old, new) and pair.change != "same"


def test_an_old_run_shows_what_it_sent_also_after_its_case_changed_or_went(app):
    history = [{"role": "user", "content": "Hi"}]
    case = app.save_case(CaseDraft(inbound_text="Old question", conversation_history=history))
    old = app.run().run
    assert app.compare_case(case.id, old).pairs[0].case_state == "unchanged"

    app.save_case(CaseDraft(id=case.id, inbound_text="New question", conversation_history=[]))
    [pair] = app.compare_case(case.id, old).pairs
    assert (pair.question, pair.history, pair.case_state) == (
        "Old question",
        case.conversation_history,
        "changed",
    )
    new = app.run().run
    assert app.compare(old, new).pairs[0].input_differs

    app.delete_cases([case.id])
    [pair] = app.compare_case(case.id, old).pairs
    assert (pair.current, pair.case_state) == ("You asked: Old question", "deleted")


def test_previous_is_the_success_before_or_else_what_production_answered(team, app, replay):
    app.add_cases(feedback=[team.turn("Days?", "Logged.", rating="negative", comment="Wrong")["feedback"]])
    team.sql("delete from ai_call_logs")
    first, failed = replay("First."), replay((500, ""))
    [case] = app.cases()
    assert (case.last_run_response, case.last_status, case.last_run) == ("First.", "error", failed.run)
    third = replay("Third.")

    previous = [app.compare(None, report.run).pairs[0].previous for report in (first, failed, third)]
    assert previous == ["Logged.", "First.", "First."]
    [pair] = app.compare("production", third.run).pairs
    assert (pair.previous, pair.comment) == ("Logged.", "Wrong")


def test_what_the_teams_own_code_ran_is_kept_before_it_is_written_over(team, app, replay):
    source, replayed = team.turn("Days?", "Logged.")["call"], team.turn("Days?")["call"]
    row = {"name": "Theirs", "person_name": "Zoë", "inbound_text": "Days?", "source_log_id": source}
    last = {"last_run_response": "Their first.", "last_run_tokens": 9, "last_run_call_log_id": replayed}
    team.insert("ai_test_cases", row | last | {"last_run_at": "2026-01-01Z"})

    first, second = replay("Ours."), replay("Ours again.")
    team.sql("update ai_test_cases set last_run_response = 'Their second.', last_run_at = now()")
    third = replay("Ours at last.")

    pairs = [app.compare(None, report.run).pairs[0] for report in (first, second, third)]
    assert [pair.previous for pair in pairs] == ["Their first.", "Ours.", "Their second."]
    assert pairs[0].previous_side.results[0].tokens == 9
    assert [run.kind for run in app.runs()].count("adopted") == 2
    assert app.compare("production", third.run).pairs[0].previous == "Logged."
    assert team.sql("select last_run_response, last_run_tokens from ai_test_cases") == [("Ours at last.", 42)]


def test_what_the_teams_own_code_writes_in_mid_run_is_kept_too(team, app, http_agent, write):
    write(app, 1)
    theirs = "update ai_test_cases set last_run_response = 'Theirs.'"
    http_agent.respond = lambda _: team.sql(theirs) or "Ours."
    [pair] = app.compare(None, app.run().run).pairs
    assert (pair.previous, app.cases()[0].last_run_response) == ("Theirs.", "Ours.")


def test_later_comparisons_use_the_reference_and_earlier_ones_stay_as_they_were(app, write, replay):
    [case] = write(app, ["Days?"])
    base, fixed = replay("You have 12 days."), replay("You have 25 days.")
    app.approve(case, fixed.results[0].id)
    [pair] = app.compare(base.run, fixed.run).pairs
    assert (pair.previous, pair.change, pair.approved) == ("You have 12 days.", "content", True)

    later = replay("You have 30 days.")
    [pair] = app.compare(base.run, later.run).pairs
    assert (pair.previous, pair.approved, app.case(case).reference) == (
        "You have 25 days.",
        False,
        pair.previous,
    )

    app.approve(case, later.results[0].id)
    [again] = app.compare(base.run, later.run).pairs
    assert (again.previous_side.key, again.approved) == (pair.previous_side.key, True)

    app.approve(case, None)
    assert app.compare(base.run, later.run).pairs[0].previous == "You have 25 days."
    assert app.compare(base.run, replay("You have 30 days.").run).pairs[0].previous == "You have 12 days."
    assert app.case(case).reference is None


def test_a_reference_must_be_a_reply_to_the_same_question(app, write, replay):
    first, second = write(app, 2)
    reply, error = replay("Fine.", (500, "")).results
    for result in (reply, error):
        with pytest.raises(NotFoundError, match="not a reply to this case"):
            app.approve(second, result.id)
    app.approve(first, reply.id)
    app.save_case(CaseDraft(id=first, inbound_text="Another question"))
    assert not app.compare(None, replay("Fine.", cases=[first]).run).pairs[0].approved


def test_checks_hold_for_every_repeat(app, replay):
    checks = Checks(
        must_contain=["België"],
        must_not_contain=["sorry"],
        expected_intent="travel",
        expected_document="Reiskosten",
    )
    app.save_case(CaseDraft(inbound_text="Where?", checks=checks))
    good = {"reply": "In BELGIE.", "logParams": {"intent": "travel", "retrieved": [{"title": "Reiskosten"}]}}
    assert app.compare(None, replay(good).run).pairs[0].failed_checks == []
    assert len(app.compare(None, replay(good, "Sorry.", repeat=2).run).pairs[0].failed_checks) == 4


def test_unknown_runs_and_cases_are_named(app, write):
    write(app, 1)
    run = app.run().run
    for look in (
        lambda: app.compare("typo", run),
        lambda: app.compare(run, "typo"),
        lambda: app.compare_case("typo", run),
    ):
        with pytest.raises(NotFoundError, match="typo"):
            look()
