"""Verdicts, blind or open, and what they prove."""

import pytest
from scipy.stats import binomtest

from evalcore.errors import InputError
from evalcore.suites.review import proof, verdicts_on


@pytest.fixture
def compared(http_agent, write):
    """Runs so many cases twice, and gives a function that fetches the comparison."""

    def compared(app, count):
        write(app, count)
        runs = []
        for reply in ("Old.", "New."):
            http_agent.respond = lambda _, reply=reply: reply
            runs.append(app.run(concurrency=16).run)
        return lambda: app.compare(*runs)

    return compared


@pytest.mark.parametrize(
    ("better", "worse", "sentence"),
    [
        (7, 3, "7 better, 3 worse, 2 equal: not established (sign test, p = 0.34)"),
        (31, 6, "31 better, 6 worse, 2 equal: an improvement (sign test, p < 0.001)"),
        (1, 9, "1 better, 9 worse, 2 equal: a regression (sign test, p = 0.021)"),
    ],
)
def test_the_verdicts_say_what_is_proven(direct, compared, better, worse, sentence):
    verdicts = better * ["better"] + worse * ["worse"] + ["same", "both_bad"]
    comparison = compared(direct, len(verdicts))
    pairs = comparison().pairs
    for pair, verdict in zip(pairs, verdicts, strict=True):
        direct.judge(pair, verdict)

    proven = proof(comparison())

    assert str(proven) == sentence
    assert proven.p_value == pytest.approx(binomtest(better, better + worse).pvalue)
    assert proven.worse == [pair.case for pair in pairs[better : better + worse]]
    assert proven.both_bad == [pairs[-1].case]


def test_a_verdict_and_its_note_stay_with_their_case_until_taken_back(app, compared):
    comparison = compared(app, 2)
    a, _ = comparison().pairs
    app.judge(a, "better")
    app.judge(a, "worse", "Wrong year")
    given = verdicts_on(comparison())
    assert {case: [(v.verdict, v.note) for v in given[case]] for case in given} == {
        a.case: [("worse", "Wrong year")]
    }
    assert proof(app.compare(a.run, a.run)).judged == 0
    app.judge(a, None)
    assert app.verdicts(a.run) == []


def test_a_case_counts_once_however_many_review_it(app, compared):
    comparison = compared(app, 3)
    most, tied, blind = comparison().pairs
    ana, ben, cas = map(app.acting, ("ana", "ben", "cas"))
    for reviewer, verdict in ((ana, "better"), (ben, "better"), (cas, "worse")):
        reviewer.judge(most, verdict)
    ana.judge(tied, "better")
    ben.judge(tied, "worse")
    ana.judge(blind, "better")
    ben.judge(blind, "worse", blind=True)

    proven = proof(comparison())

    assert (proven.better, proven.equal, proven.worse, proven.blind) == (
        [most.case],
        [tied.case],
        [blind.case],
        1,
    )
    assert len(app.verdicts(most.run)) == 7


def test_the_blind_order_is_random_for_each_reviewer_and_stays_the_same(direct, compared):
    comparison = compared(direct, 100)

    def lefts(reviewer):
        return [blind.texts[0] for blind in direct.acting(reviewer).blind_pairs(comparison())]

    assert lefts("ana") == lefts("ana") != lefts("ben")
    assert 20 < lefts("ana").count("New.") < 80
    for blind in direct.blind_pairs(comparison()):
        verdicts = dict(zip(blind.texts, map(blind.judgement, ("left", "right")), strict=True))
        assert verdicts == {"New.": "better", "Old.": "worse"}
        assert (blind.judgement("equal"), blind.judgement("both_bad")) == ("same", "both_bad")


def test_only_two_replies_can_be_judged_and_only_different_ones_blind(direct, write):
    write(direct, 1)
    first = direct.compare(None, direct.run().run)
    with pytest.raises(InputError, match="two replies"):
        direct.judge(first.pairs[0], "better")
    second = direct.compare(None, direct.run().run)
    with pytest.raises(InputError, match="not a verdict"):
        direct.judge(second.pairs[0], "correct")
    assert direct.blind_pairs(first) == direct.blind_pairs(second) == []


def test_an_intent_counts_each_turn_by_its_newest_judged_replay_and_leaves_ratings_alone(team, app):
    turn = team.turn("Days?", "Logged.", rating="positive", intent="leave")
    app.add_cases(calls=[turn["call"]])
    for run, verdict in ((app.rerun(turn["feedback"]).run, "better"), (app.run().run, "worse")):
        app.judge(app.compare("production", run).pairs[0], verdict)

    proven, total = app.intent_proof("leave"), app.issues().total
    assert (proven.judged, len(proven.worse), app.intent_proof("payroll").judged) == (1, 1, 0)
    assert (total.positive, total.negative) == (1, 0)
