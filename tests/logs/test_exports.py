import csv
import json
from datetime import UTC, date, datetime, timedelta

import openpyxl
import pytest

from evalcore import Selection, Window
from evalcore.errors import NotFoundError
from evalcore.models.log_fields import FIELDS
from tests.logs.recount import Recount, age, day_of
from tests.logs.traffic import ORGS, random_traffic

NOW = datetime.now(UTC)
FORMULAS = ["=1+1", "+31 20 000 0000", "@team"]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_an_export_holds_all_that_the_filters_match_or_just_the_selected_rows(logs, tmp_path, monkeypatch):
    monkeypatch.setattr("evalcore.exports.tables.ROWS_A_REQUEST", 500)
    kinds = [("verlof", "leave")] * 1300 + [("verlof", "payroll"), ("loon", "leave")] * 1850
    rows = (
        {"user_message": text, "intent": intent, "created_at": NOW - timedelta(minutes=n % 700)}
        for n, (text, intent) in enumerate(kinds)
    )
    ids, app, path = logs.insert("ai_call_logs", *rows), logs.connect(), tmp_path / "calls.csv"
    chosen = Selection(text="VERLOF", intent="leave")

    assert app.export("calls", path, chosen).rows == 1300
    assert sorted(row["id"] for row in read_csv(path)) == sorted(ids[:1300])
    app.export("calls", path, Selection(text="verlof", ids=ids[5:7]))
    assert [row["id"] for row in read_csv(path)] == ids[5:7]
    assert app.export("calls", path, Selection(ids=[])).rows == 0
    for cap, notices in ((1000, ["The file holds only the first 1,000 rows."]), (1300, [])):
        content, written = app.export_bytes("calls", "jsonl", chosen, excel="english", most_rows=cap)
        assert (len(content.splitlines()), written.rows, written.notices) == (cap, cap, notices)


def test_exports_of_calls_feedback_and_issues_equal_a_recount(logs, tmp_path, monkeypatch):
    monkeypatch.setattr("evalcore.exports.tables.ROWS_A_REQUEST", 30)
    traffic, path = random_traffic(seed=4, conversations=100).load(logs), tmp_path / "all.jsonl"
    for org in (None, ORGS[0]):
        app, recount = logs.connect().acting(None, org=org), Recount(traffic, org)
        app.export("calls", path)
        calls = sorted(recount.calls, key=age, reverse=True)
        assert [(row["id"], row["question"]) for row in read_jsonl(path)] == [
            (c["id"], c["user_message"]) for c in calls
        ]

        app.export("feedback", path)
        assert [(row["id"], row["rating"], row["intent"], row["call_id"]) for row in read_jsonl(path)] == [
            (row["id"], row["rating"], row["intent"], row["log"] and row["log"]["id"])
            for row in recount.ratings()
        ]

        march = Window(date(2026, 3, 1), date(2026, 3, 31))
        app.export("issues", path, Selection(march, intent="leave"))
        votes = [
            row["rating"]
            for row in recount.ratings()
            if row["intent"] == "leave" and day_of(row) <= march.last
        ]
        [row] = read_jsonl(path)
        assert (row["negative"], row["positive"]) == (votes.count("negative"), votes.count("positive"))
        assert (row["from"], row["to"], row["timezone"]) == ("2026-03-01", "2026-03-31", "Europe/Amsterdam")


def test_an_export_of_calls_has_a_column_for_every_field_of_the_logs(direct_team, tmp_path):
    direct_team.turn("Well?")
    direct_team.connect().export("calls", tmp_path / "calls.csv")
    renamed = {"user_message": "question", "response_text": "reply"}
    [call] = read_csv(tmp_path / "calls.csv")
    assert set(call) == {renamed.get(field.name, field.name) for field in FIELDS["calls"]}


def test_long_text_quotes_and_accents_reach_a_csv_whole(team, tmp_path):
    reply, path = 'Zoë said "yes", then left\n' * 120, tmp_path / "out.csv"
    retrieved = [{"title": "Reiskosten België"}]
    ids = team.turn(
        "Well?", reply, rating="negative", comment="Té lang", department="HR", retrieved=retrieved
    )
    app = team.connect()
    app.export("calls", path)
    [call] = read_csv(path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert "België" in call["retrieved"]
    assert (call["reply"], call["department"], json.loads(call["retrieved"])) == (reply, "HR", retrieved)
    app.export("feedback", path)
    [rating] = read_csv(path)
    assert (rating["reply"], rating["comment"], rating["call_id"]) == (reply, "Té lang", ids["call"])


@pytest.mark.parametrize(
    ("subject", "column"), [("calls", "question"), ("feedback", "comment"), ("issues", "latest_diagnosis")]
)
def test_no_cell_runs_as_a_formula(direct_team, tmp_path, subject, column):
    for text in FORMULAS:
        direct_team.turn(text, intent=text, rating="negative", comment=text, auto_analysis=text)
    app = direct_team.connect()
    app.export(subject, tmp_path / "out.csv")
    for name in (column, "intent"):
        assert {row[name] for row in read_csv(tmp_path / "out.csv")} == {f"'{text}" for text in FORMULAS}
    app.export(subject, tmp_path / "out.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows for cell in row]
    assert set(FORMULAS) <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not [cell for cell in cells if cell.data_type == "f"]


def test_a_workbook_says_what_it_could_not_hold_and_jsonl_keeps_it(direct_team, tmp_path):
    replies = ["up\x0bdown", "x" * 40_000]
    for reply in replies:
        direct_team.turn("Well?", reply)
    app = direct_team.connect()
    written = app.export("calls", tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active.max_row == 3
    assert "JSONL" in " ".join(written.notices)
    app.export("calls", tmp_path / "out.jsonl")
    assert [row["reply"] for row in read_jsonl(tmp_path / "out.jsonl")] == replies[::-1]


def test_an_empty_run_id_does_not_export_every_run(direct_team, tmp_path):
    with pytest.raises(NotFoundError):
        direct_team.connect().export("results", tmp_path / "results.csv", Selection(run=""))
