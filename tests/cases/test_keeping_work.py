"""A save or an import changes what its person changed, and nothing else."""

import json

import psycopg
import pytest

import evalcore
from evalcore import CaseDraft, Checks
from evalcore.admin.setup import setup_sql
from evalcore.errors import InputError
from tests.cases.test_cases import OURS, THEIRS
from tests.cases.test_other_tables import TABLES
from tests.cli.driver import in_process


def edit_rows(file, change):
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    file.write_text("\n".join(json.dumps(row | change) for row in rows))


def test_row_numbers_are_not_the_ids_of_cases_but_an_exports_are(new_database, tmp_path):
    url, numbered, export = new_database(), tmp_path / "numbered.csv", tmp_path / "export.jsonl"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(TABLES.format(id="bigserial"))
        connection.execute(setup_sql())
    with evalcore.connect(database_url=url) as app:
        assert app.save_case(CaseDraft(inbound_text="Mine?")).id == "1"
        app.export("cases", export)
        for header in ("ID,Question", "id,inbound_text"):
            numbered.write_text(f"{header}\n1,First?\n2,Second?\n")
            saved = app.import_cases(numbered)
            assert [case.inbound_text for case in app.cases()] == ["Mine?", "First?", "Second?"]
            assert repr(header[:2]) in saved.notices[0]

        edit_rows(export, {"inbound_text": "Edited?"})
        app.import_cases(export)
        assert [case.inbound_text for case in app.cases()] == ["Edited?", "First?", "Second?"]


def test_a_name_that_was_made_from_the_question_follows_it(team, tmp_path):
    app, file = team.connect(), tmp_path / "cases.jsonl"
    app.save_cases([CaseDraft(inbound_text="Days?"), CaseDraft(inbound_text="Pay?", name="Salary")])
    app.export("cases", file)
    for question in ("Hours?", "Hours?", "Weeks?"):
        edit_rows(file, {"inbound_text": question})
        assert [case.name for case in app.import_cases(file).cases] == [question, "Salary"]


@pytest.mark.parametrize("other", [THEIRS, None])
def test_cases_of_other_organisations_are_refused_by_row(team, tmp_path, other):
    app, file = team.connect(), tmp_path / "cases.csv"
    app.save_cases(
        [CaseDraft(inbound_text=f"{n}?", org_id=org) for n, org in enumerate([other, OURS, other])]
    )
    app.export("cases", file)
    ours, before = app.acting(None, org=OURS), app.cases()
    with pytest.raises(InputError, match=r"not this organisation's: row 2, 4\."):
        ours.import_cases(file)
    ours.export("cases", file)
    assert (ours.import_cases(file).added, app.cases()) == (0, before)


def test_a_copy_of_a_case_saves_only_what_was_updated_in_it(team):
    app = team.connect()
    case = app.save_case(CaseDraft(inbound_text="Days?"))
    app.save_case(
        CaseDraft(id=case.id, inbound_text="Hours?", suites=["b"], checks=Checks(must_contain=["25"]))
    )
    saved = app.save_case(case.model_copy(update={"department": "HR"}))
    assert (saved.department, saved.inbound_text, saved.name) == ("HR", "Hours?", "Hours?")
    assert (saved.suites, saved.checks.must_contain) == (["b"], ["25"])


def test_two_peoples_changes_to_one_list_are_merged(team):
    app = team.connect()
    opened = app.save_case(
        CaseDraft(inbound_text="Days?", suites=["x", "y"], checks=Checks(must_contain=["x", "y"]))
    )

    def save(items, **fields):
        checks = Checks(must_contain=items, expected_intent=fields.pop("intent", None))
        return app.save_case(CaseDraft(id=opened.id, suites=items, checks=checks, **fields), was=opened)

    save(["x", "b"], inbound_text="Days?", name="Named by B", intent="leave")
    saved = save(["y", "a"], inbound_text="Hours?", name="")
    assert (saved.name, saved.inbound_text, saved.suites) == ("Named by B", "Hours?", ["a", "b"])
    assert saved.checks == Checks(must_contain=["a", "b"], expected_intent="leave")


def test_a_row_without_an_id_adds_its_phrases_to_those_of_its_case(team, tmp_path):
    app, file = team.connect(), tmp_path / "cases.csv"
    app.save_case(CaseDraft(inbound_text="Days?", checks=Checks(must_contain=["25"])))
    file.write_text("question,must contain\nDays?,days")
    for _ in range(2):
        assert [case.checks.must_contain for case in app.import_cases(file).cases] == [["25", "days"]]


@pytest.mark.parametrize(
    "edit", [{"inbound_text": "Hours?"}, {"conversation_history": [{"role": "user", "content": "Hi"}]}]
)
def test_a_call_whose_case_was_edited_can_be_kept_again(team, edit):
    app, call = team.connect(), team.turn("Days?", rating="negative", intent="leave")["call"]
    [case] = app.add_cases(calls=[call]).cases
    edited = app.save_case(CaseDraft(id=case.id, **{"inbound_text": "Days?"} | edit))
    assert app.add_cases(intent="leave").cases == [edited]

    first, second = app.add_cases(calls=[call]), app.add_cases(calls=[call])

    assert (first.added, second.added, app.cases()) == (1, 0, [edited, *second.cases])
    assert (second.cases[0].inbound_text, second.cases[0].conversation_history) == ("Days?", [])


def test_cases_are_found_by_every_word_in_any_order(team):
    app = team.connect()
    app.save_cases(
        [CaseDraft(name="Verlof", inbound_text="Één dag in België?"), CaseDraft(inbound_text="België?")]
    )
    assert [case.name for case in app.case_page(text=" belgie  VERLOF een").cases] == ["Verlof"]


def test_columns_that_are_not_read_are_named_by_the_command_which_also_asks_about_a_header(
    direct_team, tmp_path
):
    file, environment = tmp_path / "cases.csv", direct_team.environment()
    file.write_text("question,must include,\nDays?,25,\n")
    outcome = in_process(environment, ["cases", "import", file, "--json"])
    assert "not read: 'must include'." in outcome.err
    assert outcome.json()["notices"] == ["cases.csv has columns that are not read: 'must include'."]

    file.write_text("Frage\nWo ist HR?\n")
    assert "--header or --no-header" in in_process(environment, ["cases", "import", file]).refusal()
    cases = in_process(environment, ["cases", "import", file, "--header", "--json"]).json()["cases"]
    assert [case["inbound_text"] for case in cases] == ["Wo ist HR?"]


def test_the_command_approves_any_repeat(direct_team, http_agent):
    app, replies = direct_team.connect(http_agent), iter(["27 days", "12 days"])
    case = app.save_case(CaseDraft(inbound_text="Days?"))
    http_agent.respond = lambda _: next(replies)
    approve = ["cases", "approve", case.id, app.run(repeat=2, concurrency=1).run, "--json", "--repeat"]
    for repeat, reply in [(2, "12 days"), (1, "27 days")]:
        assert in_process(direct_team.environment(), [*approve, repeat]).json()["reference"] == reply
    assert "in repeat 3" in in_process(direct_team.environment(), [*approve, 3]).refusal()
