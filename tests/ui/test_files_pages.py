"""Importing and editing on the pages, while others work too."""

import json

import pytest
from playwright.sync_api import expect

from evalcore import CaseDraft, Checks, Message
from evalcore.admin.sources import choose_source
from evalcore.settings import load_settings
from tests.cases.test_log_imports import FILES
from tests.parts.app import running_app, settle
from tests.parts.visitor import visiting


@pytest.fixture(scope="module")
def app(_team, tmp_path_factory):
    _team.transport = "postgres"
    with running_app(_team.environment(), cwd=tmp_path_factory.mktemp("team")) as app:
        yield app
        assert "Traceback" not in app.log()


@pytest.fixture
def user(browser, app, direct_team):
    with visiting(browser, app.url) as visitor:
        yield visitor


def test_an_export_imported_from_its_suites_page_shows_its_changes_and_makes_them(
    user, direct_team, tmp_path
):
    work, file = direct_team.connect(), tmp_path / "cases.jsonl"
    work.save_case(CaseDraft(inbound_text="Days?", suites=["Office"]))
    work.export("cases", file)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"suites": "Leave"}))
    shown = []
    for suite in ("Office", "Leave"):
        user.open("cases", suite=suite)
        user.press("Import")
        user.upload(file)
        user.button("Import 1 row").wait_for()
        shown.append(user.dialog.inner_text())
        user.press("Import 1 row")
        assert [case.suites for case in work.cases()] == [["Leave"]]
    assert "adds 0 cases, changes 1" in shown[0] and "Days?\tSuites\tOffice\tLeave" in shown[0]
    assert "changes 0" in shown[1] and "not read: 'reference'" in shown[1]


def test_the_page_asks_whether_the_first_row_is_a_header(user, direct_team, tmp_path):
    (tmp_path / "cases.csv").write_text("Employee questions\nWhere is HR?\n")
    user.open("cases")
    user.press("Import")
    user.upload(tmp_path / "cases.csv")
    user.click(user.dialog.get_by_text("A header"))
    user.press("Import 1 row")
    assert [case.inbound_text for case in direct_team.connect().cases()] == ["Where is HR?"]


def test_saving_a_department_keeps_the_check_that_a_colleague_added_meanwhile(user, direct_team):
    work, history = direct_team.connect(), [Message(role="user", content=f"Said {n}") for n in range(8)]
    case = work.save_case(CaseDraft(inbound_text="Days?", conversation_history=history))
    user.open("cases")
    user.press("Edit")
    work.save_case(
        CaseDraft(id=case.id, inbound_text="Days?", suites=["b"], checks=Checks(must_contain=["25"]))
    )
    user.type("Department", "HR")
    user.press("Save")
    saved = work.case(case.id)
    assert (saved.department, saved.checks.must_contain, saved.suites) == ("HR", ["25"], ["b"])

    user.press("Edit")
    for text in ("Retyped", "Retyped again"):
        user.dialog.get_by_role("textbox", name="User").first.fill(text)
        user.act(user.dialog.get_by_role("textbox", name="User").first.blur)
        user.press("Earlier agent message")
        expect(user.dialog.get_by_role("textbox", name="Agent").last).to_be_in_viewport(ratio=0.9)
        assert user.dialog.get_by_role("textbox", name="User").first.input_value() == text


def test_log_files_are_imported_all_or_none_and_can_be_removed(browser, tmp_path):
    def bring(feedback):
        user.open("connection")
        for position, (kind, text) in enumerate((FILES | {"feedback": feedback}).items()):
            (tmp_path / f"{kind}.csv").write_text(text)
            with user.page.expect_response(lambda response: "upload_file" in response.url):
                user.page.locator("input[type=file]").nth(position).set_input_files(tmp_path / f"{kind}.csv")
            settle(user.page)
        user.click(user.page.get_by_role("button", name="Import", exact=True))

    def questions():
        user.open("calls")
        return user.page.locator(".ec-entry .ec-title").all_inner_texts()

    # The imported logs are open from the start, which spares loading the demo.
    choose_source(load_settings(home=tmp_path / "home"), "imported")
    with running_app({}, cwd=tmp_path) as app, visiting(browser, app.url) as user:
        bring("id,message_id,rating,created_at\nf1,4,negative,01/02/2026\n")
        said = user.text
        assert questions() == []
        assert "two ways" in said and "--dates" not in said and "EVALCORE_DATABASE_URL" in said

        bring("id,message_id,rating,created_at,mood\nf1,4,negative,2026-06-01,sad\n")
        assert "not read: 'mood'" in user.text
        assert questions() == ["Zqx next year?"]

        user.open("connection")
        user.press("Remove the imported logs")
        user.press("Remove for good")
        assert questions() == []
