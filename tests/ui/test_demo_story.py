"""A newcomer's first minutes, on the demo, in Chromium."""

import csv
import io
import re

import pytest

import evalcore
from tests.parts.app import running_app
from tests.parts.visitor import in_new_tab, visiting

PAGES = ("", "issues", "calls", "cases", "compare", "review", "connection")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a newcomer")


@pytest.fixture(scope="module")
def app(folder):
    with running_app({"EVALCORE_TIMEZONE": "Europe/Amsterdam"}, cwd=folder) as app:
        yield app
        assert "Traceback" not in app.log()


@pytest.fixture(scope="module")
def window(browser, app):
    with visiting(browser, app.url) as window:
        yield window


@pytest.fixture
def user(window):
    with in_new_tab(window) as user:
        yield user
        assert user.elsewhere == []


@pytest.fixture(scope="module")
def demo(app, folder):
    with evalcore.connect(home=folder / "home", timezone="Europe/Amsterdam") as demo:
        yield demo


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_every_page_opens_from_a_link_and_says_that_it_is_demo_data(user):
    # Reversed, so that the server's very first request is a deep link.
    for name in reversed(PAGES):
        user.open(name)
        assert "Demo data" in user.text
        assert user.page.get_by_role("link", name="Call logs").is_visible()
        assert user.page.get_by_role("alert").count() == 0


def test_from_the_worst_intent_to_then_and_now(user, demo):
    worst = demo.issues().intents[0]
    user.open()
    assert f"“{worst.intent}” draws the most thumbs-down: {worst.negative} of" in user.text

    bar = user.page.locator(".barlayer .point").first.bounding_box()
    user.page.mouse.move(bar["x"] + 20, bar["y"] + 8)
    user.page.locator(".hovertext").wait_for()
    user.act(lambda: user.page.mouse.click(bar["x"] + 22, bar["y"] + 8))
    assert user.params["intent"] == worst.intent

    user.pick("Parental leave")
    user.click(user.page.locator(".ec-entry button").nth(1))
    turn = demo.turn(feedback=user.params["open"])
    user.click(user.page.get_by_role("button", name=re.compile("Rerun$")))
    user.await_pair()
    assert user.reply("Previous") == turn.production.reply
    assert user.reply("Current") == demo.results(user.params["run"]).results[0].reply != turn.production.reply
    assert user.page.locator("ins").count() > 0

    user.page.get_by_text("Why this reply?").click()
    user.page.get_by_role("row", name=re.compile("Parental leave.*gained")).wait_for()

    user.type("Note", "Now it finds the policy.")
    user.press("Better")
    user.page.reload()
    user.await_pair()
    [verdict] = demo.verdicts(user.params["run"])
    assert (verdict.verdict, verdict.note) == ("better", "Now it finds the policy.")
    assert user.page.get_by_role("textbox", name="Note").input_value() == verdict.note

    user.press("Save as test case")
    user.follow("Open the case")
    assert demo.case(user.params["open"]).source_log_id == turn.call_id


def test_the_issue_list_downloads_in_both_forms_and_as_a_report(user, demo):
    user.open()
    user.press("7 days")
    report = demo.issues(days=7)
    listed = rows(user.export())
    assert [(row["intent"], int(row["negative"])) for row in listed] == [
        (i.intent, i.negative) for i in report.intents
    ]
    thumbs = rows(user.export("One row a thumbs-down"))
    assert len(thumbs) == report.total.negative

    page = user.export("A report to send round").decode()
    assert "made up" in page and f"<b>{report.total.negative}</b>" in page
    written = {row[field] for row in thumbs for field in ("question", "reply", "comment", "diagnosis")}
    assert [text for text in written if len(text) > 8 and text in page] == []
    assert not re.search(r"<script|https?:|src=|href=", page)

    user.follow("Issues")
    assert user.params["days"] == "7"

    # Each of these pages wrote its address itself, which must not cost a step.
    user.follow("Compare")
    for expected in ("/issues?days=7", "/?days=7", "/?days=30"):
        user.act(user.page.go_back)
        assert user.page.url.partition("&intent=")[0] == user.url + expected


def test_a_dutch_excel_is_remembered(user):
    user.open()
    assert user.export("Dutch Excel").decode("utf-8-sig").startswith("intent;negative;")
    user.open("calls", q="fiets")
    assert user.export().decode("utf-8-sig").startswith("id;created_at;")


def test_the_suite_shows_the_regression_and_is_reviewed_by_keyboard(user, demo):
    user.open("cases", suite="Release check")
    user.press("Run all")
    user.press("Start")
    user.await_pair()
    run = user.params["run"]
    user.press("Content")
    user.pick("mileage")
    assert "€0.23 → €0.19" in user.text

    user.follow("Review blind")
    pairs = demo.blind_pairs(demo.compare(None, run))
    assert len(pairs) >= 20
    assert not re.search("Previous|Current|hr-assistant| ms", user.page.locator(".ec-sides").inner_html())
    user.page.get_by_role("textbox", name="Note").fill("Both miss the point")
    user.act(lambda: user.page.keyboard.press("Enter"))
    user.act(lambda: user.page.keyboard.press("b"))
    assert [(v.verdict, v.note) for v in demo.verdicts(run)] == [("both_bad", "Both miss the point")]
    user.act(lambda: user.page.keyboard.press("u"))
    assert demo.verdicts(run) == []

    worse = [item.pair.case for item in pairs if "mileage" in item.pair.question.lower()]
    for item in pairs:
        liked = item.pair.previous if item.pair.case in worse else item.pair.current
        key = "ArrowLeft" if user.reply("Left") == liked else "ArrowRight"
        user.act(lambda key=key: user.page.keyboard.press(key))
    assert f"{len(pairs) - len(worse)} better, {len(worse)} worse, 0 equal: an improvement" in user.text

    user.pick("mileage")
    user.await_pair()
    assert user.params["open"] in worse
    assert user.page.locator(".ec-entry").count() == len(worse)


def test_the_demo_tells_of_a_fix_that_held(user):
    user.open("issues", intent="payroll", days=90, view="trend")
    assert re.search(r"The live rate fell from \d\d% of", user.text)
    assert "an improvement" in user.text and "✓ fixed" in user.text

    user.open("issues", intent="leave", view="trend")
    user.press("Mark as fixed")
    user.dialog.get_by_role("textbox", name="What was changed").fill("Indexed *again*")
    user.press("Save")
    assert "Indexed *again*" in user.text
    user.press("Remove")
    assert "Indexed" not in user.text

    user.press("Documents")
    assert re.search(r"% of \d+ turns retrieved nothing", user.text)


def test_a_theme_becomes_a_suite(user, demo):
    theme = demo.themes("leave").themes[0]
    user.open("issues", intent="leave", theme=theme.label)
    user.press("Make a suite")
    assert user.params["suite"] == theme.label
    assert len(demo.cases(theme.label)) == len(theme.feedback_ids)


def test_exported_logs_open_apart_from_the_demo(user, folder):
    calls = folder / "ai_call_logs_rows.csv"
    calls.write_text(
        "id,created_at,user_message,response_text\n1,2026-03-01 10:00:00.12+00,Mijn eigen vraag,Ja\n"
    )
    user.open("connection")
    user.upload(calls)
    user.click(user.page.get_by_role("button", name="Import", exact=True))
    assert "Imported logs" in user.text and "The newest call was on 1 Mar 2026" in user.text
    user.follow("Call logs")
    assert user.page.locator(".ec-entry .ec-title").all_inner_texts() == ["Mijn eigen vraag"]

    user.follow("Connection")
    user.press("Open the demo")
    assert "Demo data" in user.text and "draws the most thumbs-down" in user.text
