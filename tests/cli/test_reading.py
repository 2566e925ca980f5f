"""Search, issues, themes and diagnoses."""

from datetime import UTC, datetime

import pytest

MARCH = ("--from", "2025-03-01", "--to", "2025-03-31")


def in_march(day):
    return datetime(2025, 3, day, 12, tzinfo=UTC)


def test_search_filters_and_pages(connected, cli):
    old, new = (
        connected.turn(f"Leave {day}?", "Ask HR.", at=in_march(day), intent="leave") for day in (1, 2)
    )
    other = connected.turn("Payday?", "After your leave.", intent="payroll")

    def found(*args):
        return [call["id"] for call in cli("search", *args, "--json").json()["calls"]]

    assert found("leave") == [new["call"], old["call"]]
    assert found("leave", "--in", "reply") == [other["call"]]
    assert found("leave", "--in", "all", "--intent", "payroll") == [other["call"]]
    assert found("", "--days", 1) == [other["call"]]
    assert found("", "--from", "2025-03-01", "--to", "2025-03-01") == [old["call"]]
    first = cli("search", "leave", "--limit", 1, "--json").json()
    assert first["calls"][0].keys() >= {"id", "created_at", "question", "reply", "intent"}
    assert found("leave", "--after", first["next"]) == [old["call"]]
    assert f"--after {first['next']}" in cli("search", "leave", "--limit", 1).out
    assert "2025-03-01 13:00" in cli("search", old["call"]).out


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_logged_text_stays_text_in_a_table(connected, cli, encoding):
    connected.turn("[bold]café[/bold] :smile: [/]", "\x1b[2J\x07\x9b1m \u202eevil", intent="[red]\x1b[1m")
    shown = cli("search", "cafe", encoding=encoding).out
    assert "[bold]café[/bold] :smile: [/]" in shown
    assert r"\x1b[2J\x07\x9b1m \u202eevil" in shown
    assert all(character.isprintable() for character in shown.replace("\n", ""))


def test_a_narrow_terminal_cuts_no_id_and_marks_a_shortened_text(connected, cli, settings):
    turn = connected.turn("word " * 3000)
    settings["COLUMNS"] = "30"
    shown = cli("search", "word").out
    assert turn["call"] in shown and "…" in shown
    assert max(map(len, shown.splitlines())) < 70


def test_issues_show_the_rate_with_its_sample(connected, cli):
    for rating in ("negative", "positive", "positive", "positive", None):
        connected.turn("Leave?", rating=rating, intent="leave", at=in_march(3), auto_analysis="Wrong source.")
    [row] = [line for line in cli("issues", *MARCH).out.splitlines() if line.startswith("leave")]
    assert " ".join(row.split()) == "leave 1 25.0% of 4 5 Wrong source."
    report = cli("issues", *MARCH, "--json").json()
    assert (report["from"], report["to"]) == ("2025-03-01", "2025-03-31")
    assert "Nothing was rated" in cli("issues").out


def test_themes_hold_every_thumbs_down_of_the_window(connected, cli):
    ids = [
        connected.turn("Leave?", rating="negative", intent="leave", at=in_march(d))["feedback"]
        for d in (1, 2)
    ]
    [theme] = cli("themes", "--intent", "leave", *MARCH, "--json").json()["themes"]
    assert sorted(theme["feedback_ids"]) == sorted(ids)
    assert theme["label"] in cli("themes", "--intent", "leave", *MARCH).out
    assert "no thumbs-down" in cli("themes", "--intent", "leave").out


def test_diagnose_counts_the_calls_and_asks_before_it_sends(connected, openai_server, settings, cli):
    lacking = [connected.turn("Leave?", rating="negative", intent="leave")["feedback"] for _ in range(2)]
    connected.turn("Leave?", rating="negative", intent="leave", auto_analysis="Known.")
    settings |= {"OPENAI_BASE_URL": openai_server.url, "OPENAI_API_KEY": "sk-test"}
    assert "EVALCORE_MODEL" in cli("diagnose", "--intent", "leave", "--yes").refusal()

    settings["EVALCORE_MODEL"] = "small"
    declined = cli("diagnose", "--intent", "leave")
    assert "2 calls to small" in declined.err and "Nothing was sent" in declined.refusal()
    assert openai_server.requests == []

    assert cli("diagnose", "--intent", "leave", "--yes", "--json").json(status=1)["diagnoses"] == {}
    openai_server.respond = lambda request: '{"diagnosis": "Wrong document."}'
    saved = cli("diagnose", "--intent", "leave", "--json", stdin="y\n").json()
    assert saved["diagnoses"] == dict.fromkeys(lacking, "Wrong document.")
    assert "Saved 0 of 0" in cli("diagnose", "--intent", "leave").out
