from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest

from evalcore import Selection, Window
from evalcore.scope import Scope
from tests.logs.recount import Recount, day_of
from tests.logs.traffic import DAYS, ORGS, START, random_traffic
from tests.parts.team import new_id

TRAFFIC = random_traffic(seed=1, conversations=620)
WINDOW = Window(date(2026, 3, 25), date(2026, 4, 5))
BEFORE = Window(date(2026, 3, 13), date(2026, 3, 24))
MONDAY = datetime(2026, 6, 8, 10, tzinfo=UTC)
WEEK = Window(date(2026, 6, 8), date(2026, 6, 14))


def within(window, rows):
    return [row for row in rows if window.first <= day_of(row) <= window.last]


def counts(recount, window):
    found = Counter((call["intent"] or "(no intent)", "calls") for call in within(window, recount.calls))
    return found + Counter((row["intent"], row["rating"]) for row in within(window, recount.ratings()))


def assert_equals_recount(report, recount):
    now, before = counts(recount, WINDOW), counts(recount, BEFORE)
    down = [row for row in within(WINDOW, recount.ratings()) if row["rating"] == "negative"]
    assert {issue.intent for issue in report.intents} == {intent for intent, _ in now}
    for issue in report.intents:
        for figures, expected in ((issue, now), (issue.previous, before)):
            negative, positive, calls = (
                expected[issue.intent, kind] for kind in ("negative", "positive", "calls")
            )
            assert (figures.negative, figures.positive, figures.calls) == (negative, positive, calls)
            assert (figures.sample, figures.rate) == (negative + positive, negative / (negative + positive))
        own = [row for row in down if row["intent"] == issue.intent]
        assert issue.daily_negative == [sum(day_of(row) == day for row in own) for day in WINDOW.days]
        diagnoses = (row["auto_analysis"] for row in own if (row["auto_analysis"] or "").strip())
        assert issue.latest_diagnosis == next(diagnoses, None)
    assert report.total.negative == len(down)
    assert report.previous.calls == len(within(BEFORE, recount.calls))
    assert report.unknown_ratings == sum(n for (_, kind), n in now.items() if kind == "meh")


def test_issues_equal_a_recount_whole_and_in_pieces(logs):
    TRAFFIC.load(logs)
    assert len(within(WINDOW, Recount(TRAFFIC).ratings()) + within(BEFORE, Recount(TRAFFIC).ratings())) > 1000
    for org in (None, *ORGS):
        app, recount = logs.connect().acting(None, org=org), Recount(TRAFFIC, org)
        assert_equals_recount(app.issues(WINDOW), recount)
        huge = {"estimated_rows": {"calls": 10_000_000}, "call_span": (START, START + timedelta(DAYS))}
        assert_equals_recount(app.issues(WINDOW, status=app.status().model_copy(update=huge)), recount)


@pytest.mark.parametrize("page_size", [30_000, 70])
def test_each_thumbs_down_has_the_log_that_a_recount_gives_it(logs, page_size, monkeypatch):
    monkeypatch.setattr("evalcore.logs.ratings.RATINGS_A_REQUEST", page_size)
    TRAFFIC.load(logs)
    for org, intent in ((None, None), (ORGS[0], None), (None, "leave"), (ORGS[1], "(unmatched)")):
        expected = [
            (row["id"], row["intent"], row["log"] and row["log"]["id"])
            for row in within(WINDOW, Recount(TRAFFIC, org).ratings())
            if row["rating"] == "negative" and intent in (None, row["intent"])
        ]
        found = logs.connect().acting(None, org=org).thumbs_down(intent, WINDOW)
        assert expected
        assert [(row.id, row.intent, row.call_id) for row in found] == expected


def test_documents_equal_a_recount_whole_and_in_pieces(logs):
    TRAFFIC.load(logs)
    for org in (None, ORGS[0]):
        app, recount = logs.connect().acting(None, org=org), Recount(TRAFFIC, org)
        expected = Counter(
            (name, row["rating"])
            for row in within(WINDOW, recount.ratings())
            if row["intent"] == "leave" and row["rating"] != "meh"
            for name in {document["title"] for document in row["log"]["retrieved"]} or {None}
        )
        calls = [call for call in within(WINDOW, recount.calls) if call["intent"] == "leave"]
        huge = {"estimated_rows": {"calls": 10_000_000}, "call_span": (START, START + timedelta(DAYS))}
        for status in (None, app.status().model_copy(update=huge)):
            found = app.retrieval("leave", WINDOW, status=status)
            assert (found.turns, found.retrieved_nothing) == (
                len(calls),
                sum(not c["retrieved"] for c in calls),
            )
            assert expected == {
                (use.name, kind): getattr(use, kind)
                for use in found.documents
                for kind in ("negative", "positive")
            }
            assert found.documents == sorted(found.documents, key=lambda use: -use.negative)


def test_a_rating_counts_on_its_local_day_in_chart_list_and_export(team, monkeypatch, tmp_path):
    monkeypatch.setattr(Scope, "now", lambda self: datetime(2026, 6, 10, 12, tzinfo=UTC))
    team.turn("Late?", rating="negative", at=datetime(2026, 6, 9, 22, 30, tzinfo=UTC))
    app, ninth, tenth = team.connect(), *(Window.ending(date(2026, 6, day), 1) for day in (9, 10))
    report = app.issues(days=2)
    assert (report.intents[0].daily_negative, report.timezone) == ([0, 1], "Europe/Amsterdam")
    assert [app.issues(window).total.negative for window in (ninth, tenth)] == [0, 1]
    assert [len(app.thumbs_down(window=window)) for window in (ninth, tenth)] == [0, 1]
    path = tmp_path / "feedback.csv"
    assert [app.export("feedback", path, Selection(window)).rows for window in (ninth, tenth)] == [0, 1]
    assert "2026-06-10T00:30:00+02:00" in path.read_text()


def test_a_message_counts_once_by_its_latest_rating_even_if_that_is_after_the_window(logs):
    for again, later in (("negative", 1), ("positive", 1), ("positive", 30)):
        reply = logs.turn("Well?", rating="negative", at=MONDAY)["reply"]
        logs.insert(
            "ai_feedback", {"message_id": reply, "rating": again, "created_at": MONDAY + timedelta(later)}
        )
    total = logs.connect().issues(WEEK).total
    assert (total.negative, total.positive) == (1, 1)


def test_no_row_cap_cuts_a_count_or_a_list(team):
    rows = [{"message_id": new_id(), "created_at": MONDAY} for _ in range(1200)]
    team.insert("ai_call_logs", *(row | {"intent": "leave"} for row in rows))
    team.insert("ai_feedback", *(row | {"rating": "negative"} for row in rows))
    app = team.connect()
    assert app.issues(WEEK).issue("leave").negative == len(app.thumbs_down("leave", WEEK)) == 1200


def test_a_rating_belongs_to_its_turn_and_not_to_the_conversation(logs):
    talk = logs.turn("Days off?", intent="leave", at=MONDAY)["conversation"]
    later = MONDAY + timedelta(minutes=1)
    logs.turn(
        "Payday?", intent="payroll", at=later, conversation=talk, rating="negative", comment="Wrong day"
    )
    app = logs.connect()
    assert [(issue.intent, issue.negative) for issue in app.issues(WEEK).intents] == [
        ("payroll", 1),
        ("leave", 0),
    ]
    assert [(row.question, row.comment) for row in app.thumbs_down("payroll", WEEK)] == [
        ("Payday?", "Wrong day")
    ]


def test_a_day_without_ratings_is_zero_and_an_empty_window_is_no_error(team):
    for day in (0, 2):
        team.turn("Well?", rating="negative", at=MONDAY + timedelta(day))
    app = team.connect()
    assert app.issues(WEEK).intents[0].daily_negative == [1, 0, 1, 0, 0, 0, 0]
    empty = app.issues(WINDOW)
    assert (empty.intents, empty.total.rate, app.thumbs_down(window=WINDOW)) == ([], None, [])


def test_the_rate_is_over_calls_only_for_a_team_that_records_no_thumbs_up(team):
    for rating in ("negative", None, None, None):
        team.turn("Well?", rating=rating, at=MONDAY, org_id=ORGS[0])
    team.turn("Long ago", rating="positive", at=START, org_id=ORGS[1])
    team.sql("update ai_feedback set org_id = null")
    everyone, first = team.connect().issues(WEEK), team.connect(org_id=ORGS[0]).issues(WEEK)
    assert (everyone.basis, everyone.total.rate) == ("rated", 1)
    assert (first.basis, first.total.rate) == ("calls", 0.25)
    assert team.connect(org_id=ORGS[1]).issues(WEEK).basis == "rated"


def test_today_is_compared_with_the_day_before_up_to_the_same_time(team, monkeypatch):
    # Noon in Amsterdam is 10:00 UTC on 29 March, and 11:00 the day before.
    monkeypatch.setattr(Scope, "now", lambda self: datetime(2026, 3, 29, 10, tzinfo=UTC))
    for hour, minute in ((10, 59), (11, 1)):
        team.turn("Well?", rating="negative", at=datetime(2026, 3, 28, hour, minute, tzinfo=UTC))
    report = team.connect().issues(days=1)
    assert (report.previous.negative, report.total.negative) == (1, 0)


def test_a_rating_that_names_another_organisations_message_shows_none_of_its_words(logs, tmp_path):
    theirs = logs.turn("Secret question", "Secret reply", intent="secret", at=MONDAY, org_id=ORGS[1])
    ours = {"rating": "negative", "org_id": ORGS[0], "created_at": MONDAY}
    ids = logs.insert("ai_feedback", *(ours | {"message_id": theirs[name]} for name in ("question", "reply")))
    app = logs.connect(org_id=ORGS[0])
    assert app.export("feedback", tmp_path / "all.jsonl").rows == 2
    shown = [app.issues(WEEK), app.thumbs_down(window=WEEK), app.turns(feedback=ids)]
    everything = f"{shown}{(tmp_path / 'all.jsonl').read_text()}".lower()
    assert "secret" not in everything
    assert theirs["conversation"] not in everything


def test_a_verdict_leaves_the_users_own_rating_as_it_is(direct_team, http_agent):
    rated = direct_team.turn("Well?", rating="positive", at=MONDAY)
    app = direct_team.connect(http_agent)
    before = app.issues(WEEK)
    [pair] = app.compare("production", app.rerun_turns([app.turn(feedback=rated["feedback"])]).run).pairs
    app.judge(pair, "worse")
    assert [verdict.verdict for verdict in app.verdicts(pair.run)] == ["worse"]
    assert app.issues(WEEK) == before
    assert app.turn(call=rated["call"]).rating.rating == "positive"
