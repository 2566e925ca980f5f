"""The pages on a team's own Supabase project and agent, with the texts and mishaps that really occur."""

import csv
import io
import re
import threading
from datetime import UTC, datetime, timedelta

import pytest

from evalcore import CaseDraft
from tests.parts.app import running_app
from tests.parts.fake_services import FakeAgent, FakeOpenAI
from tests.parts.team import new_id
from tests.parts.visitor import in_new_tab, visiting

AWKWARD = (
    "Lunch is $12, dinner $30. <policy>Ask HR</policy> ![a](https://example.com/a.png) then sign\n"
    "  \n    *a* -> b :smile: <img src=https://example.com/b.png>"
)


@pytest.fixture(scope="module")
def services():
    with FakeAgent() as agent, FakeOpenAI() as model:
        yield agent, model


@pytest.fixture(scope="module")
def app(_team, services, tmp_path_factory):
    _team.transport = "supabase"
    agent, model = services
    environment = _team.environment(agent, model="small", openai_base_url=model.url)
    with running_app(environment, cwd=tmp_path_factory.mktemp("team")) as app:
        yield app
        assert "Traceback" not in app.log()
        assert _team.api.secret_key not in app.log() and agent.token not in app.log()


@pytest.fixture
def agent(services):
    agent = services[0]
    usual = agent.respond, agent.handshake
    agent.requests.clear()
    yield agent
    agent.respond, agent.handshake = usual


@pytest.fixture
def team(direct_team):
    return direct_team


@pytest.fixture(scope="module")
def window(browser, app):
    with visiting(browser, app.url) as window:
        yield window


@pytest.fixture
def user(window, team):
    with in_new_tab(window) as user:
        yield user
        assert user.elsewhere == []


def rerun(user):
    user.click(user.page.get_by_role("button", name=re.compile("Rerun$")))
    user.await_pair()


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def prose(user):
    return user.page.locator(".ec-prose").all_text_contents()


def test_without_data_every_page_says_so(user):
    user.look()
    assert "There are no calls yet" in user.text and "See which tables are read" in user.text
    assert user.page.get_by_test_id("stPlotlyChart").count() == 0
    for page, said in {
        "Issues": "There are no calls yet",
        "Call logs": "There are no calls yet",
        "Test cases": "There are no test cases yet",
        "Compare": "Nothing has been replayed yet",
        "Review": "Nothing has been replayed yet",
        "Connection": "There is no feedback yet",
    }.items():
        user.follow(page)
        assert said in user.text


def test_logged_text_is_shown_exactly_as_logged(user, team, agent):
    intent = "<a href='https://example.com'>$a$ *b*</a>"
    documents = [{"id": "1", "title": "Reiskosten België"}]
    team.turn(
        AWKWARD,
        AWKWARD,
        rating="negative",
        intent=intent,
        comment=AWKWARD,
        auto_analysis=AWKWARD,
        retrieved=documents,
    )
    agent.respond = lambda request: AWKWARD + " now"

    user.look()
    assert f"“{intent}” draws" in user.text and "Lunch is $12, dinner $30. <policy>" in user.text
    assert user.page.locator(".ytick text").first.text_content().startswith("<a href=")
    user.pick("Lunch")
    assert prose(user) == [AWKWARD] * 4
    user.page.get_by_text("Documents, prompt").click()
    user.page.get_by_text("Reiskosten België").wait_for()

    rerun(user)
    assert (user.reply("Previous"), user.reply("Current")) == (AWKWARD, AWKWARD + " now")
    assert agent.requests[0]["inboundText"] == AWKWARD
    user.follow("Review")
    assert {user.reply("Left"), user.reply("Right")} == {AWKWARD, AWKWARD + " now"}
    assert (
        user.page.locator("[data-testid=stMain] :is(img, .katex, policy, a[href*='example.com'])").count()
        == 0
    )


def test_two_long_replies_can_be_read_whole_and_differ_in_the_last_word(user, team, agent):
    start = "word " * 3000
    team.turn("How many?", start + "twelve")
    agent.respond = lambda request: start + "twenty"
    user.look("calls")
    assert user.page.locator(".ec-entry .ec-clip").text_content().endswith("…")
    rerun(user)
    assert (user.reply("Previous"), user.reply("Current")) == (start + "twelve", start + "twenty")
    assert [mark.strip() for mark in user.page.locator("del, ins").all_text_contents()] == [
        "twelve",
        "twenty",
    ]
    assert "Content changed" in user.text


def test_the_open_call_stays_the_same_when_a_new_log_arrives(user, team):
    now = datetime.now(UTC)
    second, _ = (
        team.turn(text, at=now - timedelta(minutes=ago)) for text, ago in (("Second", 2), ("First", 1))
    )
    user.look("calls")
    user.pick("Second")
    team.turn("Newest")
    user.press("Loaded")
    assert user.page.locator(".ec-entry .ec-title").all_inner_texts() == ["Newest", "First", "Second"]
    user.press("Save as test case")
    assert [case.source_log_id for case in team.connect().cases()] == [second["call"]]

    user.open("calls", open=second["call"])
    assert prose(user)[0] == "Second"


def test_an_export_holds_all_that_matches_or_just_the_selected(user, team):
    texts = [f"=verlof {n}" if n % 3 else "loon" for n in range(1950)]
    team.insert("ai_call_logs", *({"user_message": text, "intent": "hr"} for text in texts))
    user.look("calls")
    user.type("Search", "VERLOF")
    assert user.page.locator(".ec-entry").count() == 50
    assert sorted(row["question"] for row in rows(user.export())) == sorted(
        f"'{t}" for t in texts if t != "loon"
    )
    assert "at most 50,000 rows" in user.said_in_export and "evalcore export calls" in user.said_in_export

    first = user.page.locator("[data-tick]").first
    chosen = [first.get_attribute("data-tick")]
    user.click(first)
    user.press("Older")
    chosen.append(first.get_attribute("data-tick"))
    user.click(first)
    assert [row["id"] for row in rows(user.export())] == chosen
    assert "not only these" in user.said_in_export


def test_a_workbook_says_what_it_had_to_cut(user, team):
    team.turn("Long", "x" * 40_000)
    user.look("calls")
    assert user.export("Excel workbook").startswith(b"PK")
    assert "JSONL keeps" in user.said_in_export


def test_a_case_is_written_run_changed_and_compared(user, team, agent):
    user.open("cases")
    user.press("New case")
    for role, text in (("user", "How many leave days do I have?"), ("agent", "Twelve.")):
        user.press(f"Earlier {role} message")
        user.type(role.capitalize(), text)
    user.type("Question", "And next year?")
    user.type("The reply must contain", "thirteen")
    user.type("Or a new suite", "Leave")
    user.press("Save")
    user.click(user.page.get_by_role("button", name=re.compile("Run$")))
    user.await_pair()
    assert [message["role"] for message in agent.requests[0]["overrideHistory"]] == ["user", "assistant"]
    assert "does not contain “thirteen”" in user.text
    run = user.params["run"]

    user.press("Approve as reference")
    user.follow("Open the case")
    user.press("Edit")
    user.dialog.get_by_role("textbox", name="Question").fill("And in 2030?")
    user.page.keyboard.press("Escape")
    user.press("Save")
    user.dialog.wait_for(state="hidden")
    [case] = team.connect().cases()
    assert (case.inbound_text, len(case.conversation_history)) == ("And in 2030?", 2)
    assert (case.name, case.suites) == ("And in 2030?", ["Leave"])
    assert case.reference == "You asked: And next year?"

    user.open("compare", run=run)
    assert "The case has been changed since" in user.text and "And next year?" in prose(user)
    user.press("Try a variation")
    user.type("Question", "And last year?")
    user.press("Replay")
    user.page.get_by_text("You asked: And last year?").wait_for()
    user.await_pair()
    user.press("Save as test case")
    assert [case.inbound_text for case in team.connect().cases()] == ["And in 2030?", "And last year?"]


def test_a_verdict_stays_with_its_case(user, team, agent):
    work = team.connect(agent)
    work.add_cases(calls=[team.turn(question)["call"] for question in ("Case A", "Case B")])
    user.open("compare", run=work.run().run)
    user.pick("Case A")
    user.type("Note", "Too short")
    user.press("Worse")
    note = user.page.get_by_role("textbox", name="Note")
    user.pick("Case B")
    assert note.input_value() == "" and "Clear" not in user.text
    user.page.reload()
    user.await_pair()
    user.pick("Case A")
    assert note.input_value() == "Too short"
    assert {(row["name"], row["verdict"], row["note"]) for row in rows(user.export())} == {
        ("Case A", "worse", "Too short"),
        ("Case B", "", ""),
    }


def test_a_run_goes_on_without_its_tab_and_its_errors_are_rerun(window, user, team, agent):
    work = team.connect()
    work.save_cases([CaseDraft(inbound_text=f"Question {n}") for n in range(6)])
    go_on = threading.Event()
    agent.respond = lambda request: (
        go_on.wait(60) and ((500, "Oops") if request["inboundText"][-1] in "12" else "Fine")
    )
    with in_new_tab(window) as starter:
        starter.open("cases")
        starter.press("Run all")
        starter.button("Start").click()
        starter.page.get_by_text("0 of 6 answered").wait_for()
    go_on.set()

    user.page.goto(f"{user.url}/compare")
    user.await_pair()
    assert "2 replays gave no reply" in user.text and "HTTP 500" in user.text
    agent.requests.clear()
    go_on.clear()
    agent.respond = lambda request: go_on.wait(60) and "Fine"
    user.button("Rerun the errors").click()
    user.page.get_by_text("4 of 6 answered").wait_for()
    go_on.set()
    user.page.get_by_text("Unpaired 6").wait_for()
    assert sorted(request["inboundText"] for request in agent.requests) == ["Question 1", "Question 2"]


def test_an_agent_without_the_promise_is_refused_with_the_remedy(user, team, agent):
    team.turn("File my leave")
    agent.handshake = {"version": "1"}
    user.look("calls")
    user.page.get_by_role("button", name=re.compile("Rerun$")).click()
    user.page.get_by_text("does not promise a dry run").wait_for()
    assert "EVALCORE_AGENT_HAS_NO_SIDE_EFFECTS" in user.text
    assert agent.requests == []


def test_cases_are_imported_after_picking_a_column(user, team, tmp_path):
    file = tmp_path / "vragen.csv"
    file.write_bytes("Nummer;Wat men vroeg\n0042;Één dag vrij?\n".encode("cp1252"))
    user.open("cases")
    user.press("Import")
    user.upload(file)
    user.dialog.get_by_text("Één dag vrij?").wait_for()
    user.choose("Question", "Wat men vroeg")
    user.choose("Name", "Nummer")
    user.press("Import 1 row")
    assert [(case.name, case.inbound_text) for case in team.connect().cases()] == [("0042", "Één dag vrij?")]


def test_a_diagnosis_is_announced_and_marked_as_a_models(user, team, services):
    model = services[1]
    model.respond = lambda request: '{"diagnosis": "It quoted the wrong policy."}'
    team.turn("Why?", rating="negative", intent="leave")
    user.look("issues")
    user.press("Diagnose 1")
    assert "This makes 1 call to small" in user.text and model.requests == []
    user.press("Make 1 call")
    assert "A model's diagnosis" in user.text and "It quoted the wrong policy." in prose(user)
    assert team.sql("select auto_analysis from ai_feedback") == [(None,)]


def test_the_picker_narrows_every_page_to_one_organisation(user, team):
    ours, theirs = new_id(), new_id()
    team.turn("Our question", rating="negative", intent="ours", org_id=ours)
    other = team.turn("Their question", rating="negative", intent="theirs", org_id=theirs)
    user.look()
    assert "theirs" in user.text
    user.choose("Organisation", ours)
    assert "ours" in user.text and "theirs" not in user.text
    user.follow("Call logs")
    assert "Our question" in user.text and "Their question" not in user.text
    user.open("calls", org=ours, open=other["call"])
    assert "There is no call" in user.text and "Their question" not in user.text


def test_no_tick_or_open_run_follows_to_another_organisation(user, team, agent):
    ours, theirs = new_id(), new_id()
    for org, question in ((ours, "Our question"), (theirs, "Their question")):
        work = team.connect(agent, org_id=org)
        work.add_cases(calls=[team.turn(question, org_id=org)["call"]])
        work.run()
    user.look(org=theirs)
    user.follow("Compare")
    assert "Their question" in user.text
    user.follow("Test cases")
    user.click(user.page.locator("[data-tick]").first)
    assert "Run the 1 selected" in user.text
    user.choose("Organisation", ours)
    assert "Run all 1" in user.text and "Their question" not in user.text
    user.follow("Compare")
    assert "Our question" in user.text and "Their question" not in user.text


def test_the_top_bar_keeps_the_open_run(user, team, agent):
    work = team.connect(agent)
    work.add_cases(calls=[team.turn(question)["call"] for question in ("Case A", "Case B")])
    older, _ = work.run().run, work.run()
    user.open("review", run=older, base="production")
    for page in ("Compare", "Review"):
        user.follow(page)
        assert (user.params["run"], user.params["base"]) == (older, "production")


def test_all_time_in_the_call_logs_leaves_the_overview_its_30_days(user):
    user.open()
    user.follow("Call logs")
    user.press("7 days")
    user.press("All time")
    user.follow("Overview")
    assert user.params == {"days": "30"}


@pytest.mark.parametrize(
    ("name", "params", "said"),
    [
        ("", {"from": "2026-05-02", "to": "2026-05-01"}, "Swap the two dates"),
        ("", {"days": "many"}, "The dates in this address are not usable"),
        ("calls", {"open": "nothing"}, "There is no call nothing"),
        ("calls", {"after": "nonsense"}, "That is not a search's cursor"),
    ],
)
def test_a_bad_address_gives_the_cause(user, name, params, said):
    user.open(name, **params)
    assert said in user.page.get_by_role("alert").inner_text()
