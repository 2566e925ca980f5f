"""The charts, the tiles and the fix marks, on days that lie in the past."""

import re
from datetime import date, timedelta
from itertools import combinations

import pytest

from tests.logs.test_causes import FIRST, rate
from tests.logs.traffic import ORGS
from tests.parts.visitor import in_new_tab, visiting_team

JUNE = {"from": "2026-06-01", "to": "2026-06-30"}


@pytest.fixture(scope="module")
def window(_team, browser, tmp_path_factory):
    with visiting_team(browser, _team, tmp_path_factory.mktemp("figures")) as window:
        yield window


@pytest.fixture
def team(direct_team):
    return direct_team


@pytest.fixture
def user(window, team):
    with in_new_tab(window) as user:
        yield user


def look(user, page="", **params):
    """Open a page with nothing left in the app's cache from another test's data."""
    user.open(page, **JUNE | params)
    user.press("Loaded")


def chart(user, position):
    found = user.page.locator(".js-plotly-plot").nth(position)
    found.locator(".main-svg").first.wait_for()
    return found


def hovers(user, name):
    traces = chart(user, 1).evaluate("chart => chart.data")
    return next(trace["customdata"] for trace in traces if trace["name"] == name)


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def type_day(user, day):
    """Key by key, over what the field holds."""
    user.dialog.locator("[role=spinbutton], input[type=text]").first.click()
    user.page.keyboard.press("ControlOrMeta+a")
    user.page.keyboard.type(day, delay=30)
    user.dialog.get_by_text("Mark as fixed").click()


def marks(team):
    return team.sql("select fixed_on, note from evalcore.fixes order by note")


def test_other_intents_include_those_without_a_thumbs_down(user, team):
    for intent in "abcde":
        rate(team, 29, 6, 4, intent)
    rate(team, 29, 5, 47, "f")
    rate(team, 29, 0, 17, "g")
    look(user, by="rate")
    assert hovers(user, "other intents")[-1].endswith("5 thumbs-down of 69")


def test_a_hover_names_its_days_and_a_short_last_bar_is_marked(user, team):
    for day in (23, 29):
        rate(team, day, 2, 3)
    look(user, by="rate")
    assert hovers(user, "leave")[-1] == "leave, 24 Jun 2026 to 30 Jun 2026<br>4 thumbs-down of 10"

    user.open(**JUNE | {"from": "2026-02-23"})
    assert hovers(user, "leave")[-2:] == [
        "leave, 22 Jun 2026 to 28 Jun 2026<br>2 thumbs-down of 5",
        "leave, 29 Jun 2026 to 30 Jun 2026<br>2 thumbs-down of 5",
    ]
    assert "per 7 days; the last has only 2" in user.text


def test_counts_are_not_compared_with_a_partial_window(user, team):
    rate(team, -10, 5, 5)
    rate(team, 1, 250, 250)
    look(user)
    assert "+245" not in user.text and "was 5 (partial)" in user.text

    rate(team, -40, 0, 1)
    user.press("Loaded")
    assert "+245" in user.text and "partial" not in user.text


def test_bars_differ_in_colour_and_name_marks_stand_apart_and_a_name_opens_its_intent(user, team):
    stem = "human_resources.leave.requests."
    for n in range(14):
        rate(team, 1, 1 + n, 5, f"{stem}{n:02}")
    for day in (10, 11, 12, 15):
        team.connect().mark_fix(f"{stem}13", FIRST.date() + timedelta(day))
    look(user)

    names = chart(user, 0).locator(".ytick text")
    assert len(set(names.all_text_contents())) == 10
    assert len(set(chart(user, 0).evaluate("chart => chart.data[0].marker.color"))) == 10
    labels = [label.bounding_box() for label in chart(user, 1).locator(".annotation-text").all()]
    assert len(labels) > 1
    for a, b in combinations(sorted(labels, key=lambda box: box["x"]), 2):
        assert a["x"] + a["width"] <= b["x"] or abs(a["y"] - b["y"]) >= a["height"]

    user.page.mouse.move(*middle(names.nth(1)))
    user.page.locator(".hovertext").wait_for()
    user.act(lambda: user.page.mouse.click(*middle(names.nth(1))))
    assert user.params["intent"] == f"{stem}12"


def test_two_marks_of_one_day_are_each_shown_and_removed_by_itself(user, team):
    rate(team, 1, 2, 3)
    notes = {team.connect().mark_fix("leave", FIRST.date(), note).id: note for note in ("Index", "Prompt")}
    look(user, "issues", intent="leave", view="trend")

    def shown():
        return user.page.locator(".ec-prose", has_text=re.compile("Index|Prompt")).inner_text()

    first = shown()
    user.page.get_by_role("combobox", name="Fix").click()
    user.click(user.page.get_by_role("option").last)
    assert shown() != first
    assert shown() == notes[user.params["fix"]]
    user.press("Remove")
    assert marks(team) == [(FIRST.date(), first)]
    assert shown() == first and "gone" not in user.text


def test_a_refused_day_saves_nothing_and_a_mark_is_corrected_in_place(user, team):
    rate(team, 1, 2, 3)
    look(user, "issues", intent="leave", view="trend")
    user.press("Mark as fixed")
    user.dialog.get_by_role("textbox", name="What was changed").fill("Index")
    for refused in ("2190-01-01", "2026-02-31", "2026-06", "26"):
        type_day(user, refused)
        user.press("Save")
        assert marks(team) == [] and refused in user.dialog.inner_text()

    type_day(user, "2026-06-03")
    user.act(user.button("Save").dblclick)
    user.dialog.wait_for(state="hidden")
    assert marks(team) == [(date(2026, 6, 3), "Index")]
    assert "no ratings on both sides" in user.text

    rate(team, -1, 4, 0)
    user.press("Edit")
    type_day(user, "2026/06/01")
    user.press("Save")
    assert marks(team) == [(date(2026, 6, 1), "Index")]
    assert "from 100% of 4 ratings to 40% of 5 ratings" in user.text


def test_a_mark_for_all_stays_in_view_of_one_organisation_but_cannot_be_removed_there(user, team):
    rate(team, 1, 2, 3, org_id=ORGS[0])
    team.connect().mark_fix("leave", FIRST.date(), "Index")
    look(user, "issues", intent="leave", view="trend", org=ORGS[0])
    assert "Marked as fixed on 1 Jun 2026 for all organisations" in user.text
    assert user.button("Remove").is_disabled()
