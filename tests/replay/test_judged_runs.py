"""What a run is held against is fixed when it begins, and a verdict counts for what was judged."""

import pytest

from evalcore import CaseDraft, Checks, gate
from evalcore.store.api.runs import RunPlan, create_run
from evalcore.suites.review import verdicts_on

MANY, FEW, ERROR = "You have 27 days.", "You have 12 days.", (500, "")


def shown(app, run, base=None):
    comparison = app.compare(base, run)
    [pair] = comparison.pairs
    return pair.previous, pair.current, [v.note for v in verdicts_on(comparison).get(pair.case, [])]


def cancelled_run(app, repeat=1):
    create_run(app.store, plan=RunPlan("cancelled", concurrency=1, repeat=repeat, timeout=60))
    app.cancel("cancelled")
    return "cancelled"


@pytest.mark.parametrize("later", ["withdraw", "delete", "withdraw and approve", "own code"])
def test_a_judged_run_keeps_its_previous_side_and_verdict(team, app, write, replay, later):
    [case] = write(app, 1)
    first = replay("First.")
    if later != "own code":
        app.approve(case, first.results[0].id)
        replay("In between.")
    [(before,)] = team.sql("select now()")
    judged = replay("Now.")
    app.judge(app.compare(None, judged.run).pairs[0], "worse", "Too short")

    if later == "delete":
        app.delete_cases([case])
    elif later == "own code":
        team.sql("update ai_test_cases set last_run_response = 'Theirs.', last_run_at = %s", before)
        replay("Later.")
    else:
        app.approve(case, None)
    if later == "withdraw and approve":
        app.approve(case, judged.results[0].id)

    assert shown(app, judged.run) == ("First.", "Now.", ["Too short"])


def test_a_withdrawn_reference_clears_nothing_at_the_gate(app, write, replay):
    [case] = write(app, 1)
    base = replay(MANY).run
    app.approve(case, replay(FEW).results[0].id)
    run = replay(FEW).run
    assert gate.failures(app.compare(base, run)) == {}
    app.approve(case, None)
    assert "27 days → 12 days" in gate.failures(app.compare(base, run))[case][0]


def test_a_resumed_run_is_held_against_what_came_before_it_began(app, http_agent, write, replay):
    write(app, 1)
    replay("Before.")
    run = cancelled_run(app)
    meanwhile = replay("Meanwhile.").run
    http_agent.respond = lambda _: "Resumed."
    app.resume(run)
    assert shown(app, run) == ("Before.", "Resumed.", [])
    assert shown(app, meanwhile) == ("Before.", "Meanwhile.", [])


def test_errors_that_are_sent_again_move_neither_side_of_a_judged_pair(app, http_agent, write, replay):
    write(app, 1)
    base, run = replay(ERROR, "Old.", repeat=2).run, replay(ERROR, "New.", repeat=2).run
    app.judge(app.compare(None, run).pairs[0], "better", "Clear")
    for resumed in (base, run):
        http_agent.respond = lambda _, resumed=resumed: f"Late in {resumed}."
        app.resume(resumed, errors=True)
    assert shown(app, run) == shown(app, run, base) == ("Old.", "New.", ["Clear"])
    assert len(app.compare(None, run).pairs[0].previous_side.replies) == 1


def test_a_run_keeps_its_checks_and_the_gate_also_heeds_later_ones(app, replay):
    case = app.save_case(CaseDraft(inbound_text="Days?", checks=Checks(must_contain=["27"]))).id
    run = replay(FEW).run
    [failure] = app.compare(None, run).pairs[0].failed_checks

    later = Checks(must_contain=[], must_not_contain=["12"])
    app.save_case(CaseDraft(id=case, inbound_text="Days?", checks=later))
    assert app.compare(None, run).pairs[0].failed_checks == [failure]
    assert len(gate.failures(app.compare(None, run))[case]) == 2
    app.delete_cases([case])
    assert app.compare(None, run).pairs[0].failed_checks == [failure]


def test_only_the_approved_reply_counts_as_approved(app, write, replay):
    [case] = write(app, 1)
    right, wrong = "Send it to your manager before the trip.", "Send it to Payroll after the trip."
    approved = replay(right)
    app.approve(case, approved.results[0].id)
    runs = [approved, replay(wrong), replay(right, wrong, repeat=2), replay(right)]
    assert [app.compare(None, r.run).pairs[0].approved for r in runs] == [True, False, False, True]


@pytest.mark.parametrize(
    ("before", "after", "judged"),
    [
        ([MANY], [MANY, FEW, FEW], (MANY, FEW)),
        ([MANY], ["You still have 27 days.", "You still have 27 days.", FEW], (MANY, FEW)),
        ([FEW, FEW, MANY], [FEW], (MANY, FEW)),
        (["Ask HR."], ["Ask HR.", "Ask Finance."], ("Ask HR.", "Ask Finance.")),
    ],
)
def test_the_repeat_that_changed_is_shown_and_judged(app, write, replay, before, after, judged):
    write(app, 1)
    runs = [replay(*replies, repeat=len(replies)).run for replies in (before, after)]
    assert [(b.pair.previous, b.pair.current) for b in app.blind_pairs(app.compare(*runs))] == [judged]


def test_a_case_that_was_not_sent_says_so_and_fails_the_gate(app, write, replay):
    [case] = write(app, 1)
    replay("Before.")
    comparison = app.compare(None, cancelled_run(app))
    assert [pair.change for pair in comparison.pairs] == ["unsent"]
    assert gate.failures(comparison) == {case: ["The case was not sent."]}


def test_an_intent_is_proven_by_its_original_questions_alone(team, app):
    turn = app.turn(call=team.turn("Days?", intent="leave")["call"])
    runs = [app.rerun_turns([turn]).run]
    runs += [
        app.try_variation(CaseDraft(inbound_text=f"{n}?"), original=turn.production).run for n in range(6)
    ]
    [case] = app.add_cases(calls=[team.turn("Hours?", intent="leave")["call"]]).cases
    app.save_case(CaseDraft(id=case.id, inbound_text="An easier question?"))
    for run in [*runs, app.run().run]:
        app.judge(app.compare(None, run).pairs[0], "better")
    assert [app.intent_proof(intent).judged for intent in ("leave", "(no intent)", "(unmatched)")] == [
        1,
        0,
        0,
    ]


def test_verdicts_on_an_unmatched_turn_count_there_and_once(team, app):
    turn = team.turn("Days?", rating="negative")
    team.sql("delete from ai_call_logs")
    app.add_cases(feedback=[turn["feedback"]])
    for run in (app.rerun(turn["feedback"]).run, app.run().run):
        app.judge(app.compare(None, run).pairs[0], "better")
    assert [app.intent_proof(intent).judged for intent in ("(unmatched)", "(no intent)")] == [1, 0]


def test_two_thumbs_down_on_one_call_each_have_their_pair_and_reruns(team, app):
    turn = team.turn("Days?", rating="negative", comment="On the reply")
    vote = {"message_id": turn["question"], "rating": "negative", "comment": "On the question"}
    votes = [turn["feedback"], *team.insert("ai_feedback", vote)]
    both = app.rerun_turns(app.turns(feedback=votes)).run
    assert {pair.comment for pair in app.compare(None, both).pairs} == {"On the reply", "On the question"}

    first, second = (app.rerun(vote).run for vote in votes)
    assert [run.id for run in app.runs(call=turn["call"])] == [second, first, both]
    newest, older = app.runs(call=turn["call"], feedback=votes[0])
    assert (newest.id, newest.question) == (first, "Days?")
    assert app.compare_case(older.item, both).pairs[0].comment == "On the reply"


def test_reruns_do_not_push_a_suite_run_out_of_the_list(team, app, write):
    write(app, 1)
    run = app.run().run
    team.sql(
        "insert into evalcore.runs (id, kind, state) select n, 'rerun', 'done' from generate_series(1, 120) n"
    )
    assert app.runs()[-1].id == run
    assert [found.kind for found in app.runs(limit=2)] == ["rerun", "rerun"]
