"""Exports, the report and imports."""

import json
from datetime import UTC, datetime
from pathlib import Path

import psycopg

from evalcore.admin.sources import local_server


def test_each_export_follows_its_filters(connected, http_agent, cli):
    old = datetime(2025, 3, 1, 12, tzinfo=UTC)
    connected.turn("Old leave?", rating="negative", intent="leave", at=old)
    connected.turn("Leave?", rating="negative", intent="leave")
    connected.turn("Payday?", "After your leave.", rating="positive", intent="payroll")
    cli("cases", "add", "--intent", "leave", "--suite", "S")
    cli("cases", "add", "--intent", "leave", "--from", "2025-03-01", "--to", "2025-03-01")
    cli("run")
    cli("run", "--suite", "S")

    def exported(field, subject, *filters):
        answer = cli("export", subject, "out.jsonl", *filters, "--json").json()
        rows = [json.loads(line) for line in Path(answer["file"]).read_text(encoding="utf-8").splitlines()]
        assert answer["rows"] == len(rows)
        return [row[field] for row in rows]

    assert exported("question", "calls", "--text", "leave") == ["Leave?", "Old leave?"]
    assert exported("question", "calls", "--text", "leave", "--in", "reply") == ["Payday?"]
    assert exported("question", "calls", "--intent", "leave", "--days", 7) == ["Leave?"]
    assert exported("question", "feedback", "--negative") == ["Leave?", "Old leave?"]
    assert exported("intent", "issues", "--intent", "payroll") == ["payroll"]
    assert exported("inbound_text", "cases", "--suite", "S") == ["Leave?"]
    assert len(exported("reply", "results")) == 3
    assert exported("previous", "results", "--run", "latest") == ["You asked: Leave?"]
    assert exported("previous", "results", "--run", "latest", "--base", "production") == ["A reply."]


def test_csv_for_a_dutch_excel(connected, cli):
    connected.turn("Leave?", rating="negative", intent="leave")
    cli("export", "issues", "a.csv", "--excel", "dutch")
    cli("issues", "--csv", "b.txt", "--excel", "dutch")
    assert Path("a.csv").read_bytes() == Path("b.txt").read_bytes()
    assert Path("a.csv").read_text(encoding="utf-8-sig").startswith("intent;negative;")


def test_the_report_gets_a_dated_name(connected, cli):
    connected.turn("Leave?", rating="negative", intent="parental_leave", at=datetime(2025, 3, 5, tzinfo=UTC))
    answer = cli("report", "--from", "2025-03-01", "--to", "2025-03-31", "--json").json()
    assert answer["file"] == "evalcore-report-2025-03-31.html"
    assert "parental_leave" in Path(answer["file"]).read_text(encoding="utf-8")
    assert cli("report", "now.html").status == 0
    assert "parental_leave" not in Path("now.html").read_text(encoding="utf-8")


def test_cases_are_imported_from_the_column_that_is_named(connected, cli):
    Path("cases.csv").write_text("Nr;Wat men typt\n1;Hoeveel verlof?\n", encoding="cp1252")
    line = (
        "cases",
        "import",
        "cases.csv",
        "--column",
        "inbound_text=Wat men typt",
        "--suite",
        "NL",
        "--json",
    )
    [case] = cli(*line).json()["cases"]
    assert (case["inbound_text"], case["suites"]) == ("Hoeveel verlof?", ["NL"])
    assert cli(*line).json()["added"] == 0


def test_imported_logs_open_without_the_demo_ever_being_loaded(settings, cli, request):
    server = local_server(settings["EVALCORE_HOME"])
    request.addfinalizer(server.close)
    Path("calls.csv").write_text("id,created_at,question,reply\n7,01/02/2025 10:00,Verlof?,Ja.\n")
    assert "--dates" in cli("import", "calls", "calls.csv").refusal()
    imported = cli("import", "calls", "calls.csv", "--dates", "day-first", "--json").json()
    assert (imported["source"], imported["added"]) == ("imported", 1)

    found = cli("search", "verlof", "--json").json()
    assert found["source"] == "imported" and found["calls"][0]["created_at"].startswith("2025-02-01")
    with psycopg.connect(server.url("postgres")) as connection:
        assert connection.execute("select from pg_database where datname = 'demo'").rowcount == 0

    assert "made-up" in cli("use", "demo").out
    assert cli("setup", "--print", "--json").json()["source"] == "demo"
    assert cli("use", "imported", "--json").json() == {"source": "imported"}
    assert len(cli("search", "verlof", "--json").json()["calls"]) == 1
