"""Rerunning, judging and approving in the browser, each more than once."""

import re
import threading

import pytest

from evalcore import CaseDraft
from tests.parts.app import settle
from tests.parts.fake_services import FakeAgent
from tests.parts.relay import Relay
from tests.parts.visitor import in_new_tab, visiting, visiting_team

MANY, FEW = "You have 27 days.", "You have 12 days."


@pytest.fixture(scope="module")
def service():
    with FakeAgent() as agent:
        yield agent


@pytest.fixture(scope="module")
def window(_team, service, browser, tmp_path_factory):
    with visiting_team(browser, _team, tmp_path_factory.mktemp("judging"), service) as window:
        yield window


@pytest.fixture
def agent(service):
    usual = service.respond
    yield service
    service.respond = usual


@pytest.fixture
def work(direct_team, agent):
    return direct_team.connect(agent)


@pytest.fixture
def user(window, work):
    with in_new_tab(window) as user:
        yield user


@pytest.fixture
def changed(work, agent):
    """A run of five cases whose replies all differ from the run before."""
    work.save_cases([CaseDraft(inbound_text=f"Question {n}") for n in range(5)])
    for reply in (MANY, FEW):
        agent.respond = lambda _, reply=reply: reply
        run = work.run(label=reply).run
    return run


def key(user, name):
    user.act(lambda: user.page.keyboard.press(name))


def start(user, button):
    """Press a button that starts a run, and wait for that run's pair."""
    user.page.get_by_role("button", name=re.compile(f"{button}$")).click()
    user.page.wait_for_url(re.compile("compare"))
    user.await_pair()
    return user.params["run"]


def test_each_rerun_opens_takes_its_own_verdict_and_is_found_again(user, direct_team, work):
    calls = {
        question: direct_team.turn(question, rating="negative")["call"] for question in ("Leave?", "Pay?")
    }
    runs = []
    for question, verdict in (("Leave?", "Better"), ("Pay?", "Worse"), ("Pay?", "Same")):
        user.follow("Call logs") if runs else user.open("calls")
        user.press("Loaded")
        user.pick(question)
        runs.append(start(user, "Rerun"))
        assert user.reply("Current") == f"You asked: {question}"
        user.press(verdict)
    assert runs == [run.id for run in work.runs()][::-1]
    assert [[v.verdict for v in work.verdicts(run)] for run in runs] == [["better"], ["worse"], ["same"]]

    user.press("History")
    assert user.dialog.locator("tr[data-pick] b").all_inner_texts() == [
        f"Rerun · {question}" for question in ("Pay?", "Pay?", "Leave?")
    ]
    user.open("calls", open=calls["Leave?"])
    user.follow("Rerun of")
    user.await_pair()
    assert user.params["run"] == runs[0] and "Why this reply?" not in user.text


def test_a_case_run_twice_and_two_variations_each_open_and_a_variation_is_saved_once(user, work):
    work.save_case(CaseDraft(inbound_text="Leave?"))
    user.open("cases")
    for _ in range(2):
        user.follow("Test cases")
        assert start(user, "Run") == work.runs()[0].id
    for question in ("Holiday?", "Time off?"):
        user.press("Try a variation")
        user.type("Question", question)
        user.press("Replay")
        user.page.get_by_text(f"You asked: {question}").wait_for()
        user.await_pair()
    variation = work.runs()[0].id
    assert user.params["run"] == variation
    for _ in range(2):
        user.open("compare", run=variation)
        user.press("Save as test case")
    assert [case.inbound_text for case in work.cases()] == ["Leave?", "Time off?"]


def test_each_browser_is_one_reviewer_whatever_name_it_gives(user, browser, work, changed):
    user.open("review", run=changed)
    key(user, "e")
    with visiting(browser, user.url) as other:
        other.open("review", run=changed)
        assert "0 of 5 pairs judged" in other.text
        key(other, "b")
        user.type("Your name", "Ann")
        assert "1 of 5 pairs judged" in user.text
        assert [(v.reviewer, v.verdict) for v in work.verdicts(changed)] == [
            ("Ann", "same"),
            ("", "both_bad"),
        ]
        other.type("Your name", "Ann")
        for visitor, verdict in ((user, "Better"), (other, "Worse")):
            visitor.open("review", run=changed)
            assert "1 of 5 pairs judged" in visitor.text
            visitor.follow("Compare")
            visitor.press(verdict)
    assert [v.verdict for v in work.verdicts(changed) if not v.blind] == ["better", "worse"]


def test_a_typed_note_waits_while_another_pair_is_open(user, work, changed):
    user.open("compare", run=changed)
    note = user.page.get_by_role("textbox", name="Note")
    for text in ("Too few", "Far too few"):
        note.fill(text)
        user.pick("Question 1")
        user.page.locator(".ec-main", has_text="Question 1").wait_for()
        assert note.input_value() == ""
        user.pick("Question 0")
        assert note.input_value() == text
        if text == "Too few":
            user.press("Worse")
    assert [(v.verdict, v.note) for v in work.verdicts(changed)] == [("worse", "Far too few")]
    note.fill("Rather good")
    user.press("Better")
    settle(user.page)
    assert [(v.verdict, v.note) for v in work.verdicts(changed)] == [("better", "Rather good")]
    assert note.input_value() == "Rather good"


def test_a_held_key_gives_one_verdict_and_undoes_one(user, work, changed):
    def hold(name):
        user.act(lambda: user.page.keyboard.down(name))
        for _ in range(6):
            user.page.keyboard.down(name)
            user.page.wait_for_timeout(100)
        user.page.keyboard.up(name)
        settle(user.page)
        return len(work.verdicts(changed))

    user.open("review", run=changed)
    for name, verdicts in (("ArrowLeft", 1), ("ArrowLeft", 2), ("u", 1)):
        assert hold(name) == verdicts


def test_any_repeat_can_be_approved(user, work, agent):
    case = work.save_case(CaseDraft(inbound_text="Days?")).id
    replies = [MANY, MANY, FEW, FEW]
    agent.respond = lambda _: replies.pop(0)
    work.run()
    user.open("compare", run=work.run(repeat=3, concurrency=1).run)
    assert user.reply("Current") == FEW
    user.press("Approve as reference")
    assert work.case(case).reference == FEW
    user.choose("Reply to approve", "Repeat 1")
    user.press("Approve as reference")
    assert work.case(case).reference == MANY
    assert MANY in user.page.locator(".ec-repeat", has_text="Approved").inner_text()
    user.press("Withdraw the reference")
    assert work.case(case).reference is None and "Approved" not in user.text


def test_a_run_that_failed_and_stopped_says_so_on_both_pages(user, work, agent):
    work.save_cases([CaseDraft(inbound_text=f"Question {n}") for n in range(8)])
    work.run()
    agent.respond = lambda _: (503, "Deploying")
    user.open("compare", run=work.run(concurrency=1).run)
    assert "Changed" not in user.text and "Errors 5" in user.text and "Not sent 3" in user.text
    user.follow("Review")
    assert "5 cases where the agent failed, 3 cases not sent" in user.text and "identical" not in user.text


def test_a_run_that_seemed_interrupted_shows_its_end(user, direct_team, work, agent):
    work.save_case(CaseDraft(inbound_text="Days?"))
    with Relay(direct_team.url) as relay:
        asked = threading.Event()

        def respond(request):
            relay.drop()
            asked.set()
            return MANY

        agent.respond = respond
        worker = threading.Thread(target=direct_team.connect(agent, database_url=relay.url).run)
        worker.start()
        try:
            assert asked.wait(60)
            direct_team.sql("update evalcore.runs set heartbeat_at = now() - interval '7 s'")
            user.open("compare")
            assert "interrupted" in user.text
        finally:
            relay.down = False
            worker.join()
    user.await_pair()
    assert user.reply("Current") == MANY and "interrupted" not in user.text
