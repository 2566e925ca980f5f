"""Clicks that come twice, or right after typing, and the keyboard after a click."""

import time

import pytest

from tests.parts.app import running_app, settle
from tests.parts.visitor import visiting


@pytest.fixture
def user(direct_team, http_agent, browser, tmp_path):
    direct_team.turn("How many days?", rating="negative", intent="leave")
    with (
        running_app(direct_team.environment(http_agent), cwd=tmp_path) as app,
        visiting(browser, app.url) as user,
    ):
        yield user


def test_a_double_click_starts_one_run(user, direct_team, http_agent):
    http_agent.handshake = lambda: time.sleep(1) or {"dryRun": True}
    user.open("issues")
    user.page.locator("[data-testid=stBaseButton-primary]:visible", has_text="Rerun").dblclick(delay=200)
    user.await_pair()
    assert direct_team.sql("select count(*) from evalcore.runs") == [(1,)]


def test_escape_closes_the_dialog_after_a_download(user):
    user.open("calls")
    user.press("Export")
    for _ in range(3):
        with user.page.expect_download():
            user.button("Download").click()
        user.page.wait_for_timeout(300)
        assert user.dialog.evaluate("dialog => dialog.contains(document.activeElement)")
    user.page.keyboard.press("Escape")
    user.dialog.wait_for(state="hidden")


def test_a_note_outlives_a_tap_on_another_page(user):
    user.open("issues")
    user.page.locator("[data-testid=stBaseButton-primary]:visible", has_text="Rerun").click()
    user.await_pair()
    note = user.page.get_by_role("textbox", name="Note")
    for typed in ("Too short", "Too long"):
        note.clear()
        note.press_sequentially(typed)
        for page in ("Test cases", "Compare"):
            user.page.get_by_test_id("stTopNavLink").filter(has_text=page).first.click()
            user.page.get_by_role("heading", name=page).wait_for()
            settle(user.page)
        assert note.input_value() == typed
