"""A choice means the same thing after labels have changed or repeated, data has arrived, or the page was left."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from evalcore import CaseDraft
from tests.parts.app import settle
from tests.parts.fake_services import FakeAgent
from tests.parts.team import new_id
from tests.parts.visitor import in_new_tab, visiting_team


@pytest.fixture(scope="module")
def agent():
    with FakeAgent() as agent:
        yield agent


@pytest.fixture(scope="module")
def window(browser, _team, agent, tmp_path_factory):
    with visiting_team(browser, _team, tmp_path_factory.mktemp("choices"), agent) as window:
        yield window


@pytest.fixture
def team(direct_team):
    return direct_team


@pytest.fixture
def user(window, team):
    with in_new_tab(window) as user:
        yield user


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def test_a_second_rerun_within_the_minute_opens_and_takes_the_verdict(user, team):
    for question in ("First", "Second"):
        team.turn(question, rating="negative", intent="leave")
    user.look("issues")
    for question, verdict in (("First", "Better"), ("Second", "Worse")):
        user.follow("Issues")
        user.pick(question)
        user.click(user.page.get_by_role("button", name=re.compile("Rerun$")))
        user.await_pair()
        user.press(verdict)
        assert user.reply("Current") == f"You asked: {question}"
    work = team.connect()
    assert [[v.verdict for v in work.verdicts(run.id)] for run in work.runs()] == [["worse"], ["better"]]


def test_each_of_the_runs_with_one_name_can_be_picked(user, team, agent):
    work = team.connect(agent)
    work.save_cases([CaseDraft(inbound_text="Why?")])
    runs = [work.run(label="Nightly").run for _ in range(3)][::-1]
    user.open("compare")
    for position in (1, 2, 0):
        user.page.get_by_role("combobox", name="Run").click()
        user.click(user.page.get_by_role("option").nth(position))
        assert user.params["run"] == runs[position]


def test_the_intent_and_the_open_item_stay_while_their_counts_change(user, team):
    team.turn("Old leave", rating="negative", intent="leave", at=ago(days=10))
    team.turn("New leave", rating="negative", intent="leave", at=ago(hours=1))
    team.turn("Payroll", rating="negative", intent="payroll")
    user.look("issues")
    user.press("7 days")
    user.press("Loaded")
    assert (user.chosen("Intent"), user.listed) == ("leave (1)", ["New leave"])

    for intent in ("leave", "payroll", "payroll"):
        team.turn(f"Newest {intent}", rating="negative", intent=intent)
    user.press("Loaded")
    user.press("Save as test case")
    assert (user.params["intent"], user.chosen("Intent")) == ("leave", "leave (2)")
    assert [case.inbound_text for case in team.connect().cases()] == ["New leave"]


def test_the_suite_stays_and_a_click_counts_while_the_suite_grows(user, team):
    work = team.connect()
    work.save_cases([CaseDraft(inbound_text="First")], suite="Office")
    user.open("cases", suite="Office")
    work.save_cases([CaseDraft(inbound_text="Second")], suite="Office")
    user.pick("First")
    user.pick("Second")
    assert (user.params["suite"], user.chosen("Suite")) == ("Office", "Office (2)")
    work.save_cases([CaseDraft(inbound_text="Third")], suite="Office")
    user.press("Run all 2")
    assert "This sends 3 cases" in user.dialog.inner_text()


def test_an_intent_may_have_the_name_of_no_choice(user, team):
    for intent in ("All intents", "All intents #2"):
        team.turn(f"About {intent}", intent=intent)
    user.look("calls")
    for position, intent in ((1, "All intents"), (2, "All intents #2"), (0, None)):
        user.page.get_by_role("combobox", name="Intent").click()
        user.click(user.page.get_by_role("option").nth(position))
        assert (user.params.get("intent"), len(user.listed)) == (intent, 1 if intent else 2)


def test_the_organisation_holds_through_pages_back_reload_and_cleared_filters(user, team):
    ours, theirs = new_id(), new_id()
    team.turn("Ours", rating="negative", intent="leave", org_id=ours)
    team.turn("Theirs", rating="negative", intent="leave", org_id=theirs)
    filters = {"intent": "leave", "days": "7", "view": "trend"}
    user.look("issues", **filters)
    user.choose("Organisation", ours)
    assert user.params == filters | {"org": ours}
    user.act(user.page.go_back)
    assert (user.params, user.chosen("Organisation")) == (filters, "All organisations")
    user.act(user.page.go_forward)

    for page in ("Overview", "Test cases", "Call logs", "Call logs"):
        user.follow(page)
        assert user.chosen("Organisation") == user.params["org"] == ours
    user.follow("Connection")
    user.page.reload()
    settle(user.page)
    user.follow("Call logs")
    assert (user.chosen("Organisation"), user.listed) == (ours, ["Ours"])
    assert ours in user.page.get_by_role("link", name="Whole conversation").get_attribute("href")

    user.open("calls", org=ours, days="many")
    user.press("Clear the filters")
    assert (user.chosen("Organisation"), user.listed) == (ours, ["Ours"])


def test_a_link_to_a_theme_outlives_its_label_or_says_that_it_is_gone(user, team):
    def complain(*questions):
        for question in questions * 8:
            team.turn(question, rating="negative", intent="office")

    complain("Where is the parking garage?", "My laptop password expired", "Is the canteen lunch free?")
    user.look("issues")
    user.click(user.page.locator(".ec-theme", has_text="parking"))
    link, label = user.params, user.page.locator(".ec-theme.ec-open .ec-title").inner_text()

    complain("Where is the bicycle garage?")
    user.look("issues", **link)
    assert user.page.locator(".ec-theme.ec-open .ec-title").inner_text() != label
    assert "Where is the parking garage?" in user.listed and "My laptop password expired" not in user.listed

    team.sql(
        "delete from ai_feedback f using messages m, ai_call_logs c where m.id = f.message_id"
        " and c.conversation_id = m.conversation_id::text and c.user_message like '%parking%'"
    )
    user.look("issues", theme=link["theme"])
    assert "The theme in this link is gone" in user.text


def test_no_page_says_from_memory_that_there_is_nothing(user, team):
    user.look("calls")
    assert "There are no calls yet" in user.text
    team.turn("Just in", rating="negative", intent="leave")
    user.follow("Call logs")
    assert user.listed == ["Just in"]
