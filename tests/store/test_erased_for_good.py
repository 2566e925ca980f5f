"""Erasure finds a person however and wherever they were logged, spares others, and lasts."""

import csv
import json
import unicodedata
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

import evalcore
from evalcore import CaseDraft
from evalcore.admin.imports import import_logs
from evalcore.admin.sources import choose_source, local_server
from evalcore.errors import InputError
from evalcore.settings import load_settings
from tests.cli.driver import in_process
from tests.parts.new_team import client
from tests.parts.team import TABLES, new_id
from tests.store.furnished import furnish, holding, stored, with_models

START = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.fixture
def workspace(direct_team, http_agent, openai_server):
    return direct_team.connect(http_agent, **with_models(openai_server))


def forget(environment, person):
    return in_process(environment, ["forget", "--person", person, "--yes"])


def questions(workspace):
    return sorted(case.inbound_text for case in workspace.cases())


def sampled(connection, word):
    """The columns whose statistics hold the word."""
    found = "select tablename, attname from pg_stats s where s::text ilike %s"
    return connection.execute(found, [f"%{word}%"]).fetchall()


def test_a_name_that_nobody_has_removes_nothing(direct_team, workspace):
    furnish(direct_team, workspace, "okapi")
    before = stored(direct_team)
    outcome = forget(direct_team.environment(), "Nobody")
    assert (outcome.status, "no copy" in outcome.out, "Removed" in outcome.out) == (0, True, False)
    assert stored(direct_team) == before


@pytest.mark.parametrize(
    ("logged", "given"),
    [
        ("Zoë Weiß ", "Zoë Weiß"),
        (unicodedata.normalize("NFD", "Zoë Weiß"), "Zoë Weiß"),
        ("Zoë\N{NO-BREAK SPACE} Weiß\N{ZERO WIDTH SPACE}\n", "ZOË WEISS"),
        ("Οδυσσεύς ", "ΟΔΥΣΣΕΎΣ"),
    ],
)
def test_spacing_case_and_unicode_form_hide_nobody(direct_team, workspace, logged, given):
    calls = [direct_team.turn(name, person_name=name)["call"] for name in (logged, "Zoe Weiß")]
    workspace.add_cases(calls=calls)
    workspace.forget(person=given)
    assert questions(workspace) == ["Zoe Weiß"]


def test_an_id_finds_what_bears_only_the_name_unless_a_namesake_has_it_too(direct_team, workspace):
    ann, jan, other_jan = new_id(), new_id(), new_id()
    for id, name in ((ann, "Ann Old"), (ann, "Ann New"), (jan, "Jan"), (other_jan, "Jan")):
        workspace.add_cases(calls=[direct_team.turn(id, person_id=id, person_name=name)["call"]])
    for name in ("ann old", "Ann New", "Jan"):
        workspace.save_case(CaseDraft(inbound_text=f"By {name}", person_name=name))

    assert forget(direct_team.environment(), ann).status == 0
    assert questions(workspace) == sorted([jan, other_jan, "By Jan"])
    assert "shares with another" in forget(direct_team.environment(), jan).refusal()
    assert questions(workspace) == sorted([other_jan, "By Jan"])


@pytest.mark.parametrize(
    ("dropped", "person"),
    [("person_id, drop person_name", "Zed"), ("person_name", "Zed"), ("person_id", "u-17")],
)
def test_logs_that_name_nobody_cannot_be_searched(new_team, dropped, person):
    team = new_team(f"{TABLES} alter table ai_call_logs drop {dropped};")
    workspace = team.connect()
    workspace.add_cases(calls=[team.turn("I am zebra")["call"]])
    assert "cannot look" in forget(team.environment(), person).refusal()
    workspace.save_case(CaseDraft(inbound_text="Typed", person_name=person))
    assert "cannot look" in forget(team.environment(), person).refusal()
    assert questions(workspace) == ["I am zebra"]


def test_in_a_shared_conversation_only_the_copies_that_quote_the_person_go(direct_team, workspace):
    channel = new_id()
    before, _, after = (
        direct_team.turn(text, conversation=channel, person_name=name, at=START + timedelta(minutes=n))[
            "call"
        ]
        for n, (name, text) in enumerate([("Oke", "Before"), ("Zed", "I am zebra"), ("Oke", "After")])
    )
    workspace.add_cases(calls=[before, after])
    workspace.run()
    workspace.forget(person="Zed")
    assert questions(workspace) == ["Before"]
    workspace.add_cases(calls=[before, after])
    assert holding(direct_team, "zebra") == []


def test_the_planners_statistics_lose_the_words_too(direct_team, http_agent):
    team = direct_team
    workspace = team.connect(http_agent)
    workspace.add_cases(calls=[team.turn(f"Zebra {n}", person_name="Zebra")["call"] for n in range(3)])
    workspace.run()
    team.sql("analyze " + ", ".join(stored(team)))
    assert sampled(team.connection, "zebra")
    workspace.forget(person="Zebra")
    ours = "select s::text from pg_stats s where schemaname = 'evalcore' or tablename = 'ai_test_cases'"
    assert "zebra" not in str(team.sql(ours)).lower()


def test_what_was_erased_is_not_copied_again_from_the_teams_logs(team, http_agent, openai_server, tmp_path):
    workspace = team.connect(http_agent, **with_models(openai_server))
    zebra, other = furnish(team, workspace, "zebra"), furnish(team, workspace, "okapi")
    workspace.export("cases", tmp_path / "cases.csv")
    workspace.forget(person=zebra.person_id)
    openai_server.requests.clear()

    assert [case.id for case in workspace.add_cases(intent="leave").cases] == [other.case]
    workspace.rerun_turns(workspace.turns(feedback=[zebra.feedback, other.feedback]))
    for copy in (
        lambda: workspace.add_cases(calls=[zebra.call]),
        lambda: workspace.rerun(zebra.feedback),
        lambda: workspace.diagnose([zebra.feedback]),
        lambda: workspace.import_cases(tmp_path / "cases.csv"),
        lambda: workspace.try_variation(CaseDraft(inbound_text="zebra"), conversation_id=zebra.conversation),
    ):
        with pytest.raises(InputError, match="erased"):
            copy()
    assert openai_server.requests == []
    workspace.themes_of("leave", workspace.thumbs_down("leave") * 20, workspace.issues().window)
    assert len(stored(team)["evalcore.embeddings"]) == 1
    assert holding(team, "zebra", zebra.person_id, zebra.conversation, zebra.call) == []
    again = forget(team.environment(), zebra.person_id).out
    assert "no copy" in again and "analyze public." in again

    later = team.turn("Something new", person_id=zebra.person_id)
    assert workspace.add_cases(calls=[later["call"]]).added == 1


def test_a_diagnosis_that_is_under_way_is_not_stored(direct_team, workspace, openai_server):
    turn = direct_team.turn("I am zebra", person_name="Zed", rating="negative")
    openai_server.respond = lambda _: workspace.forget(person="Zed") and json.dumps({"diagnosis": "zebra"})
    workspace.diagnose([turn["feedback"]])
    assert holding(direct_team, "zebra") == []


def export_of(turns):
    """The three files for turns of (conversation, person, question, reply). Each reply has a second part."""
    files = {"messages": [], "calls": [], "feedback": []}
    for n, (conversation, person, question, reply) in turns.items():
        row = {"conversation_id": conversation, "created_at": (START + timedelta(minutes=n)).isoformat()}
        for part, text in enumerate((question, reply, f"And more for {person}")):
            files["messages"].append(row | {"id": f"m{n}-{part}", "from_self": part > 0, "text": text})
        texts = {"user_message": question, "response_text": reply, "person_name": person}
        files["calls"].append(row | texts | {"id": f"l{n}", "message_id": f"m{n}-0"})
        rating = {"rating": "negative", "comment": f"Says {person}", "created_at": row["created_at"]}
        files["feedback"].append(rating | {"id": f"f{n}", "message_id": f"m{n}-1"})
    return files


class Home:
    def __init__(self, folder):
        self.folder, self.settings = folder, load_settings(home=folder / "home")
        self.environment, self.server = self.settings.as_environment(), local_server(self.settings.home)

    def load(self, files):
        for kind, rows in files.items():
            with (self.folder / "export.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, rows[0])
                writer.writeheader()
                writer.writerows(rows)
            import_logs(self.settings, kind, self.folder / "export.csv")

    def ids(self, table):
        with psycopg.connect(self.server.url("imported")) as connection:
            return {id for (id,) in connection.execute(f"select id from {table}")}

    def dump(self):
        return client("pg_dump", self.server.url("imported")).lower()

    def files_with(self, word):
        with psycopg.connect(self.server.url("imported"), autocommit=True) as connection:
            connection.execute("checkpoint")
            assert sampled(connection, word) == []
        found = []
        for path in self.settings.home.rglob("*"):
            with suppress(OSError):
                found += [path] * (word.encode() in path.read_bytes().lower())
        return found


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Tests share it, each with people and ids of its own."""
    home = Home(tmp_path_factory.mktemp("erasure"))
    with closing(home.server):
        yield home


def test_other_peoples_turns_in_a_shared_channel_stay(home):
    turns = {n: ("channel", "Okapi", f"Question {n}", "The same reply") for n in range(5)}
    turns[2] = ("channel", "Zebra", "I am zebra", "The same reply")
    home.load(export_of(turns))
    with evalcore.connect(home.settings) as workspace:
        removed = workspace.forget(person="Zebra")
    assert (removed.imported_calls, removed.imported_messages) == (1, 3)
    assert "zebra" not in home.dump()
    home.load(export_of(turns))
    assert home.ids("ai_call_logs") >= {"l0", "l1", "l3", "l4"}
    assert home.ids("messages") >= {f"m{n}-{part}" for n in (0, 1, 3, 4) for part in range(3)}
    assert home.ids("ai_feedback") >= {"f0", "f1", "f3", "f4"}


@pytest.mark.parametrize("source", ["demo", "connected"])
def test_imported_logs_are_reached_while_another_source_is_open(home, direct_team, source):
    n = 10 + (source == "demo")
    home.load(export_of({n: (f"c{n}", f"Quagga {source}", "I am quagga", "Hello")}))
    choose_source(home.settings, "demo")
    more = {"EVALCORE_DATABASE_URL": direct_team.url} if source == "connected" else {}
    assert "Removed." in forget(home.environment | more, f"Quagga {source}").out
    assert "quagga" not in home.dump()


def test_no_local_file_holds_the_words_also_after_importing_them_again(home):
    turns = {n: (f"c{n}", "Wombat", f"I am wombat {n}", f"Hello wombat {n}") for n in range(20, 24)}
    home.load(export_of(turns))
    with evalcore.connect(home.settings) as workspace:
        workspace.add_cases(feedback=["f20", "f21"])
        workspace.forget(person="Wombat")
        with pytest.raises(InputError, match="erased"):
            workspace.save_case(CaseDraft(inbound_text="I am wombat", person_name="Wombat"))
    assert home.files_with("wombat") == []
    home.load(export_of(turns))
    assert home.files_with("wombat") == []


def test_an_older_export_does_not_bring_the_person_back(home):
    home.load(export_of({31: ("c31", "Numbat", "I am numbat", "Hello numbat")}))
    assert "Removed." in forget(home.environment, "Numbat").out
    home.load(export_of({30: ("c30", "Numbat", "I was numbat", "Bye numbat")}))
    assert "numbat" not in home.dump()


def test_a_comment_on_someone_elses_reply_is_the_raters(home):
    files = export_of(
        {n: (f"c{n}", name, "A question", "A reply") for n, name in ((40, "Oke"), (41, "Tapir"))}
    )
    files["calls"] = [call | {"person_id": f"u{n}"} for n, call in enumerate(files["calls"])]
    rating = files["feedback"][0]
    files["feedback"] = [
        rating | {"person_id": "u0"},
        rating | {"id": "f42", "person_id": "U1", "comment": "tapir"},
    ]
    home.load(files)
    assert "Removed." in forget(home.environment, "Tapir").out
    assert "tapir" not in home.dump()
    home.load(files)
    assert home.ids("ai_feedback") & {"f40", "f42"} == {"f40"}
