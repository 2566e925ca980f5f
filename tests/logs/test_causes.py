from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

from evalcore import Window
from evalcore.errors import InputError, NotFoundError
from evalcore.exports.report import report_html
from evalcore.scope import Scope
from tests.cli.driver import in_process
from tests.logs.traffic import ORGS
from tests.parts.team import new_id

FIRST = datetime(2026, 6, 1, tzinfo=UTC)
WINDOW = Window(date(2026, 6, 1), date(2026, 6, 20))
DATES = ("--from", WINDOW.first, "--to", WINDOW.last)


def releases(team, calls_a_day, columns, **status):
    """`columns(days)` gives a call's columns from the days since the window began, a fraction included."""
    offsets = [day + (n + 0.5) / calls_a_day / 2 + 0.25 for day in range(20) for n in range(calls_a_day)]
    rows = (
        {"id": f"{n:032x}", "created_at": FIRST + timedelta(days)} | columns(days)
        for n, days in enumerate(offsets)
    )
    team.insert("ai_call_logs", *rows)
    app = team.connect()
    found = app.releases(app.issues(WINDOW), app.status().model_copy(update=status))
    return [(release.day.day, str(release)) for release in found]


def prompt(days, *lines):
    return "\n".join(["You help staff.", f"Today is day {int(days)}.", f"The user is {days}.", *lines])


@pytest.mark.parametrize("calls_a_day", [8, 200])
def test_a_new_version_model_or_prompt_line_is_marked_on_its_day(team, calls_a_day):
    def columns(days):
        lines = ["Be brief."] * (days > 8.5) + ["Cite sources."] * (days < 15.5)
        versions = {"agent": "v2" if days > 4.5 else "v1", "model": "large" if days > 12 else "small"}
        return versions | {"system_prompt": prompt(days, *lines)}

    pieces = {"estimated_rows": {"calls": 5_000_000}, "call_span": (FIRST, FIRST + timedelta(20))}
    assert releases(team, calls_a_day, columns, **pieces) == [
        (5, "version v2"),
        (9, "a new prompt"),
        (13, "model large"),
        (17, "a new prompt"),
    ]


def test_a_changed_line_is_one_mark_and_a_rollback_another(direct_team):
    def columns(days):
        return {"system_prompt": prompt(days, "Be formal." if 5.5 < days < 12 else "Be kind.")}

    assert releases(direct_team, 30, columns) == [(6, "a new prompt"), (13, "a new prompt")]


def test_dates_names_and_a_steady_mix_of_models_are_no_release(direct_team):
    def columns(days):
        return {"model": f"model {int(days * 997) % 3}", "system_prompt": prompt(days)}

    assert releases(direct_team, 30, columns) == []


def test_documents_are_named_by_whatever_the_log_holds(team):
    for retrieved in (
        [{"title": "A", "id": 1}, {"id": 7}, "b.md", {"score": 0.3}],
        [],
        {"not": "a list"},
        None,
    ):
        team.turn("Well?", intent="leave", rating="negative", retrieved=retrieved)
    found = team.connect().retrieval("leave")
    assert (found.turns, found.retrieved_nothing) == (2, 1)
    assert [use.name for use in found.documents] == ["(untitled)", "7", "A", "b.md", None]


def rate(team, day, negative, positive, intent="leave", org_id=None):
    rows = [
        {"message_id": new_id(), "created_at": FIRST + timedelta(day, hours=10), "org_id": org_id}
        for _ in range(negative + positive)
    ]
    team.insert("ai_call_logs", *(row | {"intent": intent} for row in rows))
    team.insert(
        "ai_feedback",
        *(row | {"rating": "negative" if n < negative else "positive"} for n, row in enumerate(rows)),
    )


@pytest.mark.parametrize(("negative_after", "fell"), [(2, True), (9, False), (20, False)])
def test_a_fix_is_judged_on_thirty_days_each_side_with_its_own_day_after(team, negative_after, fell):
    for day, negative, positive in ((-31, 5, 0), (-30, 6, 4), (-1, 6, 4), (0, negative_after, 0), (30, 5, 0)):
        rate(team, day, negative, positive)
    rate(team, 29, 0, 20 - negative_after + 1)
    rate(team, 1, 9, 0, intent="payroll")
    app = team.connect()
    outcome = app.fix_outcome(app.mark_fix("leave", FIRST.date(), "New index"))
    assert (outcome.before.negative, outcome.before.sample) == (12, 20)
    assert (outcome.after.negative, outcome.after.sample, outcome.fell) == (negative_after, 21, fell)


def test_a_fix_of_today_without_ratings_proves_nothing(team, monkeypatch):
    monkeypatch.setattr(Scope, "now", lambda self: FIRST + timedelta(hours=9))
    rate(team, -1, 20, 1)
    app = team.connect()
    outcome = app.fix_outcome(app.mark_fix("leave", FIRST.date()))
    assert (outcome.after.rate, outcome.fell) == (None, False)
    with pytest.raises(InputError):
        app.mark_fix("leave", FIRST.date() + timedelta(1))


def test_a_fix_mark_is_its_organisations_to_see_and_remove(team):
    ours, theirs = (team.connect(org_id=org) for org in ORGS)
    fix = ours.acting("Ann").mark_fix("leave", FIRST.date(), "New index")
    assert (fix.author, ours.issues().fixes, theirs.issues().fixes) == ("Ann", [fix], [])
    with pytest.raises(NotFoundError):
        theirs.remove_fix(fix.id)
    with pytest.raises(InputError):
        ours.acting("Bob", may_edit=False).remove_fix(fix.id)
    ours.remove_fix(fix.id)
    assert ours.issues().fixes == []


def test_a_fix_for_all_organisations_shows_in_each_and_none_of_them_can_change_it(team):
    rate(team, -1, 6, 4, org_id=ORGS[0])
    rate(team, -1, 1, 9, org_id=ORGS[1])
    everyone, ours = team.connect(), team.connect(org_id=ORGS[0])
    fix = everyone.mark_fix("leave", FIRST.date(), "New index")
    assert ours.issues().fixes == [fix]
    assert [app.fix_outcome(fix).before.negative for app in (everyone, ours)] == [7, 6]
    for change in (ours.remove_fix, lambda id: ours.edit_fix(id, FIRST.date(), "Ours")):
        with pytest.raises(InputError, match="all organisations"):
            change(fix.id)
    assert everyone.issues().fixes == [fix]


def test_a_fix_for_one_organisation_is_judged_on_its_ratings_alone(team):
    for org, before, after in ((ORGS[0], 15, 1), (ORGS[1], 1, 15)):
        rate(team, -1, before, 20 - before, org_id=org)
        rate(team, 1, after, 20 - after, org_id=org)
    team.connect(org_id=ORGS[0]).mark_fix("leave", FIRST.date())
    report = report_html(team.connect(), WINDOW)
    assert f"for organisation {ORGS[0]}: The live rate fell from 75% of 20 ratings to 5.0% of 20" in report


@pytest.mark.parametrize(
    ("negative", "positive", "said"),
    [
        (30, 70, "rose from 10% of 100 ratings to 30% of 100 ratings."),
        (12, 88, "went up from 10% of 100 ratings to 12% of 100 ratings, which may be chance."),
        (0, 2, "went from 10% of 100 ratings to 0 of 2 ratings: too few to tell."),
    ],
)
def test_the_rate_after_a_fix_is_told_as_it_went(direct_team, negative, positive, said):
    rate(direct_team, -1, 10, 90)
    rate(direct_team, 1, negative, positive)
    app = direct_team.connect()
    app.mark_fix("leave", FIRST.date())
    assert f"The live rate {said}" in report_html(app, WINDOW)


def test_the_same_mark_sent_twice_is_one_and_a_corrected_mark_keeps_its_scope(team):
    everyone, ours = team.connect(), team.connect(org_id=ORGS[0])
    with ThreadPoolExecutor() as pool:
        sent = set(pool.map(lambda _: ours.mark_fix("leave", FIRST.date(), "Index").id, range(4)))
    assert len(sent) == 1
    corrected = everyone.edit_fix(sent.pop(), date(2026, 5, 30), "New index")
    assert (corrected.fixed_on, corrected.note, corrected.org_id) == (date(2026, 5, 30), "New index", ORGS[0])
    with pytest.raises(InputError):
        ours.edit_fix(corrected.id, ours.today() + timedelta(1), "Tomorrow")
    assert ours.issues().fixes == [corrected]


def test_more_traffic_at_a_steady_rate_is_no_rising_theme(direct_team):
    for day in range(20):
        rate(direct_team, day, *((1, 4) if day < 10 else (10, 40)))
        rate(direct_team, day, *((1, 19) if day < 10 else (10, 10)), intent="payroll")
    app = direct_team.connect()
    trends = [{theme.trend for theme in app.themes(intent, WINDOW).themes} for intent in ("leave", "payroll")]
    assert trends == [{"steady"}, {"rising"}]


def test_a_previous_window_is_partial_where_the_logs_begin_within_it(team):
    rate(team, -200, 1, 1, org_id=ORGS[1])
    for day in (-5, 1):
        for org in ORGS:
            rate(team, day, 2, 3, org_id=org)
    young, old = (team.connect(org_id=org) for org in ORGS)
    said = "The window before is partial: the logs begin on 27 May 2026, and cover 5 of its 20 days."
    assert said in report_html(young, WINDOW)
    assert said in in_process(team.environment(org_id=ORGS[0]), ["issues", *DATES]).out
    # Quiet days are no gap in the logs.
    assert [app.issues(WINDOW).logs_begin for app in (old, team.connect())] == [None, None]
    assert young.issues(Window(date(2026, 6, 1), date(2026, 6, 5))).logs_begin is None

    huge = {
        "estimated_rows": {"calls": 9_000_000},
        "call_span": (FIRST - timedelta(20), FIRST + timedelta(20)),
    }
    assert young.issues(WINDOW, status=young.status().model_copy(update=huge)).logs_begin == date(2026, 5, 27)


def test_the_report_and_the_command_claim_no_rate_from_one_rating_and_no_leader_in_a_tie(direct_team):
    long = "human_resources.absence.requests.by_employee."
    rate(direct_team, 1, 1, 0, intent=long + "annual")
    rate(direct_team, 1, 1, 0, intent=long + "parental")
    rate(direct_team, 1, 0, 1, intent="payroll")
    report = report_html(direct_team.connect(), WINDOW)
    assert "and 1 other intent draw the most thumbs-down: 1 each, of 2." in report
    assert "<th>Before" not in report and "was 0" not in report
    for text in (
        report.partition("Per intent")[2],
        in_process(direct_team.environment(), ["issues", *DATES]).out,
    ):
        assert "too few (0 of 1)" in text and "98%" not in text
        assert ".annual" in text and ".parental" in text
