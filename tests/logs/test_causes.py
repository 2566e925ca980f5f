from datetime import UTC, date, datetime, timedelta

import pytest

from evalcore import Window
from evalcore.errors import InputError, NotFoundError
from evalcore.scope import Scope
from tests.logs.traffic import ORGS
from tests.parts.team import new_id

FIRST = datetime(2026, 6, 1, tzinfo=UTC)
WINDOW = Window(date(2026, 6, 1), date(2026, 6, 20))


def releases(team, calls_a_day, traits, **status):
    """`traits(days)` gives a call's columns from the days since the window began, a fraction included."""
    moments = [day + (n + 0.5) / calls_a_day / 2 + 0.25 for day in range(20) for n in range(calls_a_day)]
    rows = (
        {"id": f"{n:032x}", "created_at": FIRST + timedelta(days)} | traits(days)
        for n, days in enumerate(moments)
    )
    team.insert("ai_call_logs", *rows)
    app = team.connect()
    found = app.releases(app.issues(WINDOW), app.status().model_copy(update=status))
    return [(release.day.day, str(release)) for release in found]


def prompt(days, *lines):
    return "\n".join(["You help staff.", f"Today is day {int(days)}.", f"The user is {days}.", *lines])


@pytest.mark.parametrize("calls_a_day", [8, 200])
def test_a_new_version_model_or_prompt_line_is_marked_on_its_day(team, calls_a_day):
    def traits(days):
        lines = ["Be brief."] * (days > 8.5) + ["Cite sources."] * (days < 15.5)
        versions = {"agent": "v2" if days > 4.5 else "v1", "model": "large" if days > 12 else "small"}
        return versions | {"system_prompt": prompt(days, *lines)}

    pieces = {"estimated_rows": {"calls": 5_000_000}, "call_span": (FIRST, FIRST + timedelta(20))}
    assert releases(team, calls_a_day, traits, **pieces) == [
        (5, "version v2"),
        (9, "a new prompt"),
        (13, "model large"),
        (17, "a new prompt"),
    ]


def test_a_changed_line_is_one_mark_and_a_rollback_another(direct_team):
    def traits(days):
        return {"system_prompt": prompt(days, "Be formal." if 5.5 < days < 12 else "Be kind.")}

    assert releases(direct_team, 30, traits) == [(6, "a new prompt"), (13, "a new prompt")]


def test_dates_names_and_a_steady_mix_of_models_are_no_release(direct_team):
    def traits(days):
        return {"model": f"model {int(days * 997) % 3}", "system_prompt": prompt(days)}

    assert releases(direct_team, 30, traits) == []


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


def rate(team, day, negative, positive, intent="leave"):
    rows = [
        {"message_id": new_id(), "created_at": FIRST + timedelta(day, hours=10)}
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
