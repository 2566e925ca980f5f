import pytest

from evalcore.analysis.checks import failed_checks
from evalcore.models.cases import Checks
from evalcore.models.turns import Document, Turn

REPLY = "Bel de  Coördinator\nvoor 100% (a.s.)."
TURN = Turn(reply=REPLY, intent="leave", retrieved=[Document(id="7", title="Leave policy"), Document(id="8")])


@pytest.mark.parametrize(
    "checks",
    [
        Checks(),
        Checks(must_contain=["de coordinator VOOR", "100% (a.s.)", "Coo\u0308rdinator"]),
        Checks(must_not_contain=["1.0", "B.l", ".*", " "]),
        Checks(expected_intent="leave", expected_document="leave Policy"),
        Checks(expected_document="8"),
    ],
)
def test_a_reply_that_meets_its_checks_fails_none(checks):
    assert failed_checks(checks, TURN) == []


def test_each_failed_check_gets_a_sentence():
    checks = Checks(
        must_contain=["HR", "bel"],
        must_not_contain=["COORDINATOR"],
        expected_intent="pay",
        expected_document="Leave",
    )
    assert failed_checks(checks, TURN) == [
        "The reply does not contain “HR”.",
        "The reply contains “COORDINATOR”, which it must not.",
        "The intent should be “pay”, but it was “leave”.",
        "The document “Leave” should be retrieved, but it was not.",
    ]


def test_an_agent_that_reports_nothing_fails_the_checks_that_need_it():
    assert failed_checks(Checks(expected_intent="pay", expected_document="7"), Turn(reply=REPLY)) == [
        "The intent should be “pay”, but the agent reported no intent.",
        "The document “7” should be retrieved, but the agent reported no documents.",
    ]


def test_marks_that_spell_another_word_are_not_taken_for_accents():
    assert failed_checks(Checks(must_not_contain=["か"]), Turn(reply="が")) == []


@pytest.mark.parametrize(
    ("phrase", "reply", "is_there"),
    [
        ("I can't help", "Sorry, I can’t help.", True),
        ("5 days", "You have 25 days.", False),
        ("5 days", "You have 2.5 days.", False),
        ("5 days", "25 days, or 5 days a quarter.", True),
        ("€0.23", "It is €0.235 a kilometre.", False),
        ("€500", "Up to €500,000.", False),
        ("€500", "Up to €500.00, or so.", True),
        ("€500", "Up to €500.", True),
        ("27 days", "You have **27** days.", True),
        ("27 days", "You have `27` _days_.", True),
        ("27", "That is 2*7.", False),
        ("the leave policy says", "The [leave policy](https://example.com/a) says so.", True),
        ("example.com/a_b", "See [this](https://example.com/a_b).", True),
        ("**", "It is **bold**.", True),
        ("approved", "It stays unapproved.", False),
        ("you can", "No, you can’t.", False),
        ("you can", "No, you cannot.", False),
        ("it is", "It isn't, or it is.", True),
        ("€500", "Tot € 500.", True),
        ("8 %", "It is 8%.", True),
        ("kaldı", "5 GÜN KALDI", True),
        ('"congé"', "Cliquez sur «Congé».", True),
        ("HR", "In three days.", False),
        ("verlof", "Je verlofaanvraag.", True),
        ("verlof", "Je zorgverlof.", True),
        ("休暇", "有給休暇の申請", True),
        ("إجازة", "رصيد الإجازة", True),
    ],
)
def test_a_phrase_is_there_if_a_reader_would_say_so(phrase, reply, is_there):
    lacking = failed_checks(Checks(must_contain=[phrase]), Turn(reply=reply))
    forbidden = failed_checks(Checks(must_not_contain=[phrase]), Turn(reply=reply))
    assert (not lacking, bool(forbidden)) == (is_there, is_there)
