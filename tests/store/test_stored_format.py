"""Every release opens, whole, what any earlier one has stored."""

from pathlib import Path

import pytest

from evalcore.errors import SetupNeededError
from evalcore.store.script import MIGRATIONS
from evalcore.suites.review import verdicts_on
from tests.store.furnished import stored

FOLDER = Path(__file__).with_name("stored_formats")
ORGANISATION = "00000000-0000-4000-8000-00000000000a"
STRUCTURE = """
    select concat_ws(' ', table_name, column_name, data_type, is_nullable, column_default, is_identity)
    from information_schema.columns where table_schema = 'evalcore'
    union all select indexdef from pg_indexes where schemaname = 'evalcore'
    union all select pg_get_constraintdef(oid) from pg_constraint where connamespace = 'evalcore'::regnamespace
    order by 1
"""


@pytest.fixture
def first(new_team, postgres_major):
    dump = (FOLDER / "version_1.sql").read_text(encoding="utf-8")
    return new_team(dump, server=postgres_major, set_up=False)


def test_a_store_of_version_1_opens_whole(first, http_agent):
    before = {table: len(rows) for table, rows in stored(first).items()}
    assert 0 not in before.values()
    workspace = first.connect(http_agent, org_id=ORGANISATION)
    with pytest.raises(SetupNeededError):
        workspace.cases()
    assert workspace.setup().version == len(MIGRATIONS)
    assert first.sql("select migrations from evalcore.installation") == [(MIGRATIONS,)]
    assert before.items() <= {table: len(rows) for table, rows in stored(first).items()}.items()

    [case] = workspace.cases("Shared name")
    assert [message.content for message in case.conversation_history] == ["Hello from zebra", "Hello zebra"]
    assert (case.inbound_text, case.checks.must_contain) == ("Leave for zebra?", ["zebra"])
    assert case.reference == case.last_run_response == "You asked: Leave for zebra?"
    assert [(run.kind, run.state, run.ok, run.author) for run in workspace.runs()] == [
        (kind, "done", 1, "Ann") for kind in ("rerun", "rerun", "suite", "suite")
    ]
    comparison = workspace.compare("production", case.last_run)
    assert [(pair.previous, pair.comment) for pair in comparison.pairs] == [("No, zebra.", "Bad, says zebra")]
    assert [(v.reviewer, v.verdict, v.note) for v in comparison.verdicts] == [
        ("Ann", "better", "Right for zebra")
    ]
    assert [fix.note for fix in workspace.issues().fixes] == ["A better document"]
    assert workspace.turn(call=case.source_log_id).rating.model_diagnosis == "The file is outdated."
    assert [pair.change for pair in workspace.compare(case.last_run, workspace.run().run).pairs] == ["same"]


def test_its_tables_end_up_as_those_of_a_new_store(first, new_team, postgres_major):
    """Fails if a released migration is edited, which the stores that have run it would never see."""
    first.connect().setup()
    assert first.sql(STRUCTURE) == new_team(server=postgres_major).sql(STRUCTURE)


def test_verdicts_that_version_1_had_hidden_come_back_with_their_previous_side(first):
    first.sql((FOLDER / "version_1_verdicts.sql").read_text(encoding="utf-8"))
    workspace = first.connect()
    workspace.setup()
    runs = {run.label: run.id for run in workspace.runs()}

    def shown(label, base=None):
        comparison = workspace.compare(base, runs[label])
        [pair] = comparison.pairs
        return pair.previous, pair.current, [v.note for v in verdicts_on(comparison).get(pair.case, [])]

    for label in ("withdrawn", "deleted", "judged again"):
        assert shown(label) == ("The reference.", "Now.", ["Against the reference"])
    second = workspace.verdicts(runs["judged again"])[1]
    assert shown("judged again", second.against) == ("In between.", "Now.", ["Against the run"])
    assert shown("shifted") == ("Before.", "Now.", ["Against the run"])
    assert shown("resumed") == ("Before.", "Now.", [])
    assert shown("resumed and judged") == ("Meanwhile.", "Now.", ["Against the run"])
    assert shown("repeats") == ("You have 27 days.", "You still have 27 days.", ["Against the run"])
    assert [pair.is_variation for pair in workspace.compare(None, runs["Variation"]).pairs] == [True]


def test_a_call_that_version_1_took_for_a_replays_log_comes_back(first):
    [(replayed_at,)] = first.sql("select min(created_at) from evalcore.results")
    real = first.turn("A production call", at=replayed_at)["call"]
    replay = first.turn("Leave for zebra?", "You asked: Leave for zebra?", at=replayed_at)["call"]
    results = first.sql(
        "select id from evalcore.results where reply like 'You asked: Leave%%' order by created_at"
    )
    for (result,), log in zip(results[:2], (replay, real), strict=True):
        first.sql("update evalcore.results set call_log_id = %s where id = %s", log, result)
        first.sql("insert into evalcore.replay_logs values (%s)", log)
    workspace = first.connect()
    workspace.setup()
    assert {real, replay} & {call.id for call in workspace.search().calls} == {real}
