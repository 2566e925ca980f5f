"""Cases from a file into the store, and out again."""

import csv
import json

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalcore import CaseDraft, Checks, Message
from evalcore.errors import InputError, StoreError

FORMATS = ["csv", "xlsx", "jsonl"]


@pytest.fixture
def load(tmp_path):
    def load(app, text, **options):
        (tmp_path / "cases.csv").write_bytes(text.encode())
        return app.import_cases(tmp_path / "cases.csv", **options)

    return load


def said(cases):
    return [case.model_dump(include=set(CaseDraft.model_fields) - {"id"}) for case in cases]


@pytest.mark.parametrize("separator", ";,\t")
def test_a_file_from_excel_is_stored_as_its_text(direct_team, load, separator):
    text = '\ufeffname;person_name;inbound_text\r\n0042;Zoë;1.50\r\nb;;"One\nTwo\nThree"\r\n'
    load(direct_team.connect(), text.replace(";", separator))
    stored = direct_team.sql("select name, person_name, inbound_text from ai_test_cases order by name")
    assert stored == [("0042", "Zoë", "1.50"), ("b", "", "One\nTwo\nThree")]


def test_a_file_with_a_broken_row_adds_nothing(team, load):
    app = team.connect()
    good = 'inbound_text,conversation_history,suite\n"{""a"": 1}","[{""role"": ""user"", ""content"": ""Hi""}]",\n'
    for broken, where in (
        ("Next,[{,", "row 3"),
        ('"Never closed,,\nMore,,', "line 3"),
        ("Next,," + "s" * 201, "row 3"),
    ):
        with pytest.raises(InputError, match=where):
            load(app, good + broken)
    assert app.cases() == []
    [case] = load(app, good).cases
    assert (case.inbound_text, case.conversation_history) == (
        '{"a": 1}',
        [Message(role="user", content="Hi")],
    )


def test_a_row_that_the_table_refuses_undoes_the_rows_before_it(team, load):
    app = team.connect()
    [case] = load(app, "question\nOld").cases
    team.sql("alter table ai_test_cases add constraint short check (length(inbound_text) < 9)")
    try:
        with pytest.raises(StoreError):
            load(app, f"id,question\n{case.id},Edited\n,New\n,Far too long")
    finally:
        team.sql("alter table ai_test_cases drop constraint short")
    assert app.cases() == [case]


def test_more_than_one_request_holds_is_refused_whole(direct_team, load):
    app = direct_team.connect()
    with pytest.raises(InputError, match="at most 12 MB"):
        load(app, "question\n" + 13 * ("x" * 1_000_000 + "\n"))
    assert app.cases() == []


def test_importing_twice_adds_nothing_judged_by_the_cases_that_exist(team, load):
    app, call = team.connect(), team.turn("Days?", org_id="0a000000-0000-4000-8000-000000000001")["call"]
    text = (
        "id,name,question,department,person_id,org_id,source_log_id\n"
        ",,Days?,,,,\n,,Days?,,,,\n,,Days?,HR,,,\n"
        f"unknown,Named,Days?,,0B000000-0000-4000-8000-00000000000F,,{call}\n"
    )
    first, second = load(app, text, suite="s"), load(app, text, suite="s")
    assert (first.added, second.added, second.updated) == (4, 0, 0) and second.cases == first.cases
    app.delete_cases([first.cases[0].id])
    assert load(app, text).added == 1


def test_a_row_without_an_id_takes_nothing_from_the_case_that_it_matches(team, load):
    app = team.connect()
    app.save_case(CaseDraft(inbound_text="Days?", suites=["a"], checks=Checks(must_contain=["25"])))
    saved = load(app, "question,suite,must contain,expected intent\nDays?,b,,leave", suite="c")
    assert (saved.added, saved.updated, saved.cases[0].suites) == (0, 1, ["a", "b", "c"])
    assert saved.cases[0].checks == Checks(must_contain=["25"], expected_intent="leave")


def test_an_export_that_was_edited_updates_its_cases(team, tmp_path):
    app, file = team.connect(), tmp_path / "cases.xlsx"
    app.add_cases(calls=[team.turn("From a call")["call"]])
    app.save_case(CaseDraft(inbound_text="By hand", suites=["old"], department="HR"))
    team.insert("ai_test_cases", {"name": "", "person_name": "", "department": "", "inbound_text": "Theirs"})
    before = app.cases()
    app.export("cases", file)
    book = openpyxl.load_workbook(file)
    cells = dict(zip((cell.value for cell in book.active[1]), book.active[3], strict=True))
    cells["inbound_text"].value, cells["suites"].value, cells["department"].value = "Edited", "new", None
    book.active.append(["unknown id", None, "Added"])
    book.save(file)

    saved = app.import_cases(file)

    changes = {"name": "Edited", "inbound_text": "Edited", "suites": ["new"], "department": None}
    edited = before[1].model_copy(update=changes)
    assert (saved.added, saved.updated, saved.cases[:3]) == (1, 1, [before[0], edited, before[2]])
    assert saved.cases[3].inbound_text == "Added" and len(app.cases()) == 4


AWKWARD = [
    "=1+1",
    "+31",
    "@a",
    "-",
    "'",
    "'=",
    '"',
    "\r",
    "\n",
    "\r\n",
    "\t",
    " ",
    ";",
    ",",
    "0042",
    "1e5",
    "null",
]
AWKWARD += [
    "[]",
    '["a"]',
    "_x000D_",
    "\x0b",
    "\x85",
    "\u2028",
    "\ufeff",
    "\0",
    "\\u0000",
    "TRUE",
    "sep=;",
    "#N/A",
]
TEXT = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=6), max_size=3).map("".join)
FILLED = TEXT.filter(str.strip)
DRAFTS = st.builds(
    CaseDraft,
    name=TEXT,
    person_name=TEXT,
    person_id=st.none() | st.sampled_from(["0042", "12345678901234567890", "-7"]),
    department=st.none() | TEXT.filter(bool),
    inbound_text=FILLED,
    conversation_history=st.lists(st.builds(Message, content=TEXT), max_size=2),
    suites=st.lists(FILLED, max_size=2),
    checks=st.builds(
        Checks, must_contain=st.lists(TEXT, max_size=2), expected_intent=st.none() | TEXT.filter(bool)
    ),
)


@pytest.mark.parametrize("format", FORMATS)
@settings(
    max_examples=25, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(drafts=st.lists(DRAFTS, min_size=1, max_size=5), excel=st.sampled_from(["english", "dutch"]))
def test_export_then_import_gives_the_same_cases(direct_team, tmp_path, format, drafts, excel):
    with direct_team.connect() as app:
        file = tmp_path / f"cases.{format}"
        app.delete_cases([case.id for case in app.cases()])
        cases = [app.save_case(draft) for draft in drafts]
        app.export("cases", file, excel=excel)

        same = app.import_cases(file)
        assert (same.added, same.updated, same.cases) == (0, 0, cases)

        app.delete_cases([case.id for case in cases])
        assert said(app.import_cases(file).cases) == said(cases)
        assert app.import_cases(file).added == 0


def rows_of(file):
    if file.suffix == ".jsonl":
        return [json.loads(line) for line in file.read_bytes().splitlines()]
    if file.suffix == ".csv":
        with file.open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream))
    header, *rows = openpyxl.load_workbook(file).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("format", FORMATS)
def test_exported_results_hold_the_reply_comment_verdict_and_ids_in_full(
    direct_team, http_agent, tmp_path, format
):
    app, file = direct_team.connect(http_agent), tmp_path / f"results.{format}"
    first = direct_team.turn('Say "hi"', "Hi", at="2026-06-01Z")
    turn = direct_team.turn(
        "Days?",
        "Logged.",
        rating="negative",
        comment="Onjuist",
        department="Sales",
        conversation=first["conversation"],
    )
    [case] = app.add_cases(feedback=[turn["feedback"]]).cases
    reply = 'Zoë said "yes", then left'.ljust(3000, "é")
    http_agent.respond = lambda _: reply
    app.judge(app.compare(None, app.run().run).pairs[0], "worse", "Too long")

    app.export("results", file)

    [row] = rows_of(file)
    expected = {
        "reply": reply,
        "previous": "Logged.",
        "comment": "Onjuist",
        "verdict": "worse",
        "note": "Too long",
    }
    expected |= {"department": "Sales", "case": case.id, "source_log_id": turn["call"]}
    assert {key: row[key] for key in expected} == expected
    history = row["conversation_history"]
    assert (history if format == "jsonl" else json.loads(history))[0]["content"] == 'Say "hi"'


def test_exported_questions_are_never_formulas(direct_team, tmp_path):
    app, questions = direct_team.connect(), ["=1+1", "+31 20 000 0000", "@team"]
    app.save_cases([CaseDraft(inbound_text=question) for question in questions])
    for format in ("csv", "xlsx"):
        app.export("cases", tmp_path / f"cases.{format}")
    assert [row["inbound_text"] for row in rows_of(tmp_path / "cases.csv")] == [f"'{q}" for q in questions]
    cells = openpyxl.load_workbook(tmp_path / "cases.xlsx").active["C"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(question, "s") for question in questions]


def test_replies_that_do_not_fit_a_workbook_are_named(direct_team, http_agent, tmp_path):
    app, replies = direct_team.connect(http_agent), {"tab": "a\x0bb", "long": "x" * 40_000}
    app.save_cases([CaseDraft(inbound_text=question) for question in replies])
    http_agent.respond = lambda request: replies[request["inboundText"]]
    app.run()
    notices = " ".join(app.export("results", tmp_path / "results.xlsx").notices)
    app.export("results", tmp_path / "results.jsonl")
    assert "JSONL" in notices and "H2" in notices and "H3" in notices
    assert len(rows_of(tmp_path / "results.xlsx")) == 2
    assert [row["reply"] for row in rows_of(tmp_path / "results.jsonl")] == list(replies.values())
