"""What a person must be able to see and reach, on a desk and on a phone."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.parts.team import new_id
from tests.parts.visitor import in_new_tab, visiting_team

ALIKE = [f"human_resources.benefits_and_compensation.{end}" for end in ("pension", "holiday_pay")]
SUBJECTS = ("parking garage", "laptop password", "canteen lunch", "bicycle lease", "pension fund")
MIXED = "Your balance:\nرصيد الإجازة 12 يوما!"
LINES = """element => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range(), lines = [];
    while (texts.nextNode()) {
        range.selectNode(texts.currentNode);
        lines.push(...[...range.getClientRects()].filter(line => line.width).map(line => line.toJSON()));
    }
    return lines;
}"""


@pytest.fixture(scope="module")
def window(browser, _team, tmp_path_factory):
    conversation, now = new_id(), datetime.now(UTC)
    for subject in SUBJECTS * 8:
        _team.turn(f"About the {subject}", rating="negative", intent=ALIKE[0], at=now - timedelta(hours=1))
    for minutes in (4, 3, 2):
        _team.turn(
            "And? " * 30,
            "Well. " * 25 * minutes,
            conversation=conversation,
            at=now - timedelta(minutes=minutes),
        )
    _team.turn("My balance?", MIXED, rating="positive", intent=ALIKE[1], conversation=conversation)
    with visiting_team(browser, _team, tmp_path_factory.mktemp("legibility")) as window:
        yield window
    _team.empty()


@pytest.fixture
def user(window):
    with in_new_tab(window) as user:
        yield user


@pytest.fixture
def phone(user):
    user.page.set_viewport_size({"width": 390, "height": 700})
    return user


def in_sight(target):
    box, screen = target.bounding_box(), target.page.viewport_size
    return (
        0 <= box["x"] <= screen["width"] - box["width"] and 0 <= box["y"] <= screen["height"] - box["height"]
    )


def test_on_a_phone_the_figures_the_theme_and_the_tapped_item_are_in_sight(phone):
    phone.open()
    figures = phone.page.locator(".ec-issues .ec-n")
    figures.last.scroll_into_view_if_needed()
    assert all(map(in_sight, figures.all()))

    phone.open("issues")
    phone.click(phone.page.locator(".ec-theme").last)
    assert in_sight(phone.page.locator(".ec-theme.ec-open"))
    phone.open("issues", **phone.params)
    assert in_sight(phone.page.locator(".ec-theme.ec-open"))
    phone.click(phone.page.locator(".ec-entry button").nth(1))
    assert in_sight(phone.page.locator(".ec-assistant.ec-main"))


def test_no_line_of_the_conversation_is_cut_and_each_runs_in_its_own_direction(user):
    user.open("calls")
    history = user.page.locator(".ec-history")
    edge, lines = history.bounding_box()["y"], history.evaluate(LINES)
    assert lines[0]["bottom"] < edge
    assert [line for line in lines if line["top"] + 1 < edge < line["bottom"] - 1] == []

    reply = user.page.locator(".ec-assistant.ec-main .ec-prose")
    english, *arabic = reply.evaluate(LINES)
    box = reply.bounding_box()
    assert english["left"] == pytest.approx(box["x"], abs=1)
    assert max(line["right"] for line in arabic) == pytest.approx(box["x"] + box["width"], abs=1)


def test_the_issue_list_tells_long_names_apart_and_shows_only_what_it_knows(user):
    user.open()
    assert user.page.locator(".ec-issues th").all_inner_texts() == ["Intent", "Thumbs-down", "Rate", "Calls"]
    assert "too few (0 of 1)" in user.page.locator("tr", has_text="holiday_pay").inner_text()
    user.pick("pension")
    assert user.chosen("Intent").endswith("pension (40)") and len(user.chosen("Intent")) < 35


def test_enter_applies_a_typed_date(user):
    user.open(**{"from": "2024-03-10", "to": "2024-03-20"})
    for day in ("05", "07"):
        user.page.get_by_role("spinbutton", name="day").first.click()
        user.page.keyboard.type(day)
        user.act(lambda: user.page.keyboard.press("Enter"))
        assert user.params == {"from": f"2024-03-{day}", "to": "2024-03-20"}
