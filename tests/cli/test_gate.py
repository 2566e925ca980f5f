"""`compare`, and the gate for CI."""

from itertools import cycle
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from evalcore import CaseDraft, Checks

BEFORE = "You have 25 days of leave."
AFTER = "You have 20 days of leave."
ERROR = (500, "no")
ODD = '<b>&"x"</b> ]]> ``a` ![i](http://localhost/i.png) $1$ @kim | **é** 日本\n# title \x1b[2J\x0b\uffff'


@pytest.fixture
def run(http_agent, cli):
    """Runs every case, which gets each of `replies` once; gives the run's id."""

    def run(*replies):
        turns = cycle(replies)
        http_agent.respond = lambda request: next(turns)
        return cli("run", "--repeat", len(replies), "--json").json(status=int(ERROR in replies))["run"]

    return run


@pytest.mark.parametrize(
    ("before", "after", "change", "objection"),
    [
        ([BEFORE], [BEFORE], "same", None),
        ([BEFORE], ["Sure! You have 25 days of leave."], "wording", None),
        ([BEFORE], [AFTER], "content", "nobody approved it: 25 days → 20 days"),
        ([BEFORE, BEFORE], [BEFORE, AFTER], "unstable", "repeats now disagree"),
        ([BEFORE, AFTER], [BEFORE, AFTER], "unstable", None),
        ([BEFORE], [ERROR], "error", "500"),
        ([BEFORE], [BEFORE, ERROR], "error", "500"),
        ([ERROR], [BEFORE], "error", "only an error to compare with"),
    ],
)
def test_what_fails_the_gate(add_cases, run, cli, before, after, change, objection):
    add_cases("Leave?")
    runs = run(*before), run(*after)
    answer = cli("compare", *runs, "--check", "--json").json(status=1 if objection else 0)
    [pair] = answer["pairs"]
    assert (pair["change"], answer["passed"]) == (change, not objection)
    assert [objection in reason for reason in pair["objections"]] == ([True] if objection else [])
    assert cli("compare", *runs).status == 0


def test_a_missing_case_fails_and_an_added_one_passes(add_cases, run, cli):
    [gone] = add_cases("Old?")
    base = run(BEFORE)
    [new] = add_cases("New?")
    assert cli("compare", base, run(BEFORE), "--check").status == 0
    cli("cases", "delete", gone)
    pairs = cli("compare", base, run(BEFORE), "--check", "--json").json(status=1)["pairs"]
    assert {p["case"]: (p["change"], p["previous"], p["current"], bool(p["objections"])) for p in pairs} == {
        gone: ("removed", BEFORE, None, True),
        new: ("added", None, BEFORE, False),
    }


def test_a_failed_check_fails_even_an_unchanged_and_approved_reply(add_cases, connected, run, cli):
    [case] = add_cases("Leave?")
    runs = run(BEFORE), run(BEFORE)
    cli("cases", "approve", case, runs[1])
    connected.connect().save_case(
        CaseDraft(id=case, inbound_text="Leave?", checks=Checks(must_not_contain=["25"]))
    )
    outcome = cli("compare", *runs, "--check")
    assert outcome.status == 1 and "contains “25”" in outcome.out


def test_a_run_that_lacks_repeats_fails(add_cases, connected, run, cli):
    add_cases("Leave?")
    runs = run(BEFORE), run(BEFORE, BEFORE)
    connected.sql("delete from evalcore.results where repeat = 2")
    outcome = cli("compare", *runs, "--check")
    assert outcome.status == 1 and "only 1 of this case's 2 repeats" in outcome.out


def test_approval_clears_that_change_and_no_other(add_cases, run, cli):
    [case] = add_cases("Leave?")
    base, changed = run(BEFORE), run(AFTER)
    assert cli("compare", base, changed, "--check").status == 1
    assert cli("cases", "approve", case, changed, "--json").json()["reference"] == AFTER
    assert cli("compare", base, changed, "--check").status == 0
    assert cli("compare", base, run(AFTER), "--check").status == 0
    assert cli("compare", base, run(BEFORE), "--check").status == 1
    assert "no reply" in cli("cases", "approve", case, run(ERROR)).refusal()


def test_junit_parses_whatever_the_text(add_cases, run, cli):
    add_cases("Leave?", name=ODD)
    base = run(BEFORE)
    add_cases("New?")
    assert cli("compare", base, run(AFTER), "--check", "--junit", "gate.xml").status == 1
    suite = ElementTree.parse("gate.xml").find("testsuite")
    failed, passed = suite
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert failed.get("name") == ODD.translate(dict.fromkeys(map(ord, "\x1b\x0b\uffff"), "\ufffd"))
    assert "25 days → 20 days" in failed.find("failure").get("message") and len(passed) == 0


def test_markdown_keeps_text_as_text(add_cases, run, cli):
    add_cases("Leave?", name=ODD)
    cli("compare", run(BEFORE), run(AFTER), "--markdown", "gate.md")
    summary = Path("gate.md").read_text(encoding="utf-8")
    parts = [part for block in MarkdownIt().parse(summary) for part in block.children or []]
    assert {part.type for part in parts} == {"text", "code_inline", "strong_open", "strong_close"}
    assert any(part.type == "code_inline" and part.content.startswith(ODD.split("\n")[0]) for part in parts)
    assert summary.startswith("## evalcore: 1 of 1 cases failed") and "\x1b" not in summary
