import random
import re
import unicodedata
from datetime import UTC, date, datetime, timedelta

import pytest

from evalcore import Checks, Window
from evalcore.analysis.checks import failed_checks
from evalcore.errors import InputError
from evalcore.models.turns import Turn
from tests.logs.recount import Recount, age, day_of
from tests.logs.traffic import ORGS, random_traffic

NOON = datetime(2026, 6, 8, 12, tzinfo=UTC)
PIECES = [
    *[
        "verlof",
        "VERLOF",
        "vërlóf",
        "ve\u0308rlof",
        "aanvraag",
        "Één",
        "een",
        "Straße",
        "STRASSE",
        "İzin",
        "ΟΔΌΣ",
        "οδοσ",
    ],
    *[
        "Ёлка",
        "елка",
        "休暇",
        "が",
        "か\u3099",
        "か",
        "휴가",
        unicodedata.normalize("NFD", "휴가"),
        "الإجازة",
        "😀",
        "≠",
    ],
    *["%", "_", "*", "\\", "'", '"', "’", "(", ")", ",", ".", "[", "^", "$", "=", "%s", "{}", "s", "12"],
    *["ﬁets", "fiets", "１２", "…", "...", "كَتَبَ", "كتب", "ver\u200blof"],
    *[" "] * 8,
    "\n",
]


def folded(text):
    plain = (text or "").replace("’", "'")
    bare = re.sub("[\u0300-\u036f\u064b-\u065f\u200b]", "", unicodedata.normalize("NFKD", plain))
    return unicodedata.normalize("NFC", bare).casefold()


def every_page(app, text, limit, **filters):
    found, after = [], None
    while True:
        page = app.search(text, limit=limit, after=after, **filters)
        found += [call.id for call in page.calls]
        if (after := page.next) is None:
            return found
        assert len(page.calls) == limit


def ask(team, *questions):
    return team.insert("ai_call_logs", *({"user_message": text, "created_at": NOON} for text in questions))


def ids(page):
    return [call.id for call in page.calls]


@pytest.mark.parametrize(("first_slice", "seconds"), [(2000, 2), (3, 2), (40, 0), (1, 0)])
def test_any_search_finds_what_plain_python_finds_however_it_is_sliced(
    logs, monkeypatch, first_slice, seconds
):
    monkeypatch.setattr("evalcore.logs.search.FIRST_SLICE", first_slice)
    monkeypatch.setattr("evalcore.logs.search.SEARCH_SECONDS", seconds)
    chance, traffic = (
        random.Random(first_slice),
        random_traffic(seed=2, conversations=12 if first_slice == 1 else 60),
    )
    for call in traffic.calls:
        for field in ("user_message", "response_text"):
            call[field] = "".join(chance.choices(PIECES, k=chance.randint(0, 14))) or None
    traffic.load(logs)
    app, hits = logs.connect(), 0

    for _ in range(6 if first_slice == 1 else 30):
        words = [
            word[chance.randrange(len(word)) :] for word in chance.sample(PIECES, chance.choice([1, 1, 2]))
        ]
        place = chance.choice(["question", "question", "reply", "all"])
        org, intent = (
            chance.choice([None, None, ORGS[0]]),
            chance.choice([None] * 4 + ["leave", "(no intent)"]),
        )
        window = chance.choice([None, None, Window(date(2026, 3, 20), date(2026, 3, 31))])
        fields = {"question": ["user_message"], "reply": ["response_text"]}.get(
            place, ["user_message", "response_text"]
        )
        expected = [
            call["id"]
            for call in sorted(Recount(traffic, org).calls, key=age, reverse=True)
            if intent in (None, call["intent"] or "(no intent)")
            and (window is None or window.first <= day_of(call) <= window.last)
            and all(
                any(call[field] and folded(word) in folded(call[field]) for field in fields)
                for word in " ".join(words).split()
            )
        ]
        filters = {"place": place, "intent": intent, "window": window}
        found = every_page(app.acting(None, org=org), " ".join(words), chance.choice([7, 50]), **filters)
        assert found == expected, (words, filters)
        hits += len(found)
    assert hits


def test_the_quick_pattern_lets_through_every_character_that_folds_to_another(direct_team):
    [(tried, missed)] = direct_team.sql("""
        select count(*),
               array_agg(n) filter (where 'a' || ch || 'z' collate "C" !~ evalcore.pattern_for('a' || folded || 'z'))
        from (select n, ch, evalcore.fold(ch) as folded from generate_series(1, x'2ffff'::integer) n, chr(n) ch
              where n not between x'd800'::integer and x'dfff'::integer offset 0) characters
        where folded <> ch collate "C" """)
    assert tried > 2500
    assert missed is None


def test_any_script_case_and_accent_is_found(logs):
    known = ask(logs, "休暇の申請", "رصيد الإجازة", "Één VERLOFDAG")
    app = logs.connect()
    assert [ids(app.search(text)) for text in ("休暇", "الإجازة", "één verlof")] == [[id] for id in known]
    assert ids(app.search("EEN lofd")) == known[2:]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("can’t", "can't"),
        ("“yes”", '"yes"'),
        ("كَتَبَ", "كتب"),
        ("إجـازة", "اجازة"),
        ("שָׁלוֹם", "שלום"),
        ("ＶＰＮ", "vpn"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("e‑mail", "e-mail"),
        ("ver\u00adlof", "verlof"),
        ("oﬃce", "office"),
    ],
)
def test_search_and_checks_agree_on_which_spellings_are_the_same(direct_team, one, other):
    known = ask(direct_team, f"Well, {one} then", f"Well, {other} then", "Something else")
    for wanted, written in ((one, other), (other, one)):
        assert set(ids(direct_team.connect().search(wanted))) == set(known[:2])
        assert failed_checks(Checks(must_contain=[wanted]), Turn(reply=f"Well, {written} then")) == []


def test_the_store_folds_every_character_as_python_does(direct_team):
    from evalcore.models.folding import fold

    # Up to the scripts whose case differs between versions of Unicode.
    characters = [
        chr(n)
        for n in (*range(1, 0x1300), *range(0x1E00, 0x2700), *range(0x3000, 0x3200), *range(0xFB00, 0xFFEF))
    ]
    characters = [ch for ch in characters if unicodedata.category(ch) != "Cn"]
    folds = direct_team.sql("select ch, evalcore.fold(ch) from unnest(%s::text[]) ch", characters)
    assert [ch for ch, folded in folds if folded != fold(ch)] == []


def test_punctuation_and_wildcards_mean_themselves(logs):
    known = ask(logs, "(2026) mijn loon, en bonus", "100% a_b c*d e\\f", "loon bonus 2026", "1000 axb cxd ef")
    app = logs.connect()
    assert ids(app.search("loon, bonus (2026)")) == known[:1]
    assert [ids(app.search(text)) for text in ("100%", "a_b", "c*d", "e\\f", "\\", "%")] == [known[1:2]] * 6
    assert ids(app.search("'; select 1 --")) == []


def test_a_pasted_id_finds_its_calls(logs):
    first = logs.turn("One", at=NOON, org_id=ORGS[0])
    second = logs.turn("Two", at=NOON + timedelta(1), conversation=first["conversation"], org_id=ORGS[0])
    logs.turn("Another conversation")
    logs.insert(
        "ai_call_logs", {"message_id": first["question"], "conversation_id": "rerun-1", "created_at": NOON}
    )
    logs.sql("update ai_call_logs set message_id = %s where id = %s", second["reply"], second["call"])
    app = logs.connect()
    for turn in (first, second):
        for name in ("call", "question", "reply"):
            assert ids(app.search(f" {turn[name].upper()}\n")) == [turn["call"]]
    assert ids(app.search(first["conversation"])) == [second["call"], first["call"]]
    assert ids(logs.connect(org_id=ORGS[1]).search(first["conversation"])) == []


def test_a_nul_in_the_search_text_is_the_replacement_character(team):
    known = ask(team, "bro\ufffdken", "broken")
    assert ids(team.connect().search("bro\0ken")) == known[:1]


@pytest.mark.parametrize("text", ["", "same"])
def test_calls_of_one_moment_are_each_paged_once_and_in_one_order(logs, text):
    known = ask(logs, *["the same"] * 120)
    assert every_page(logs.connect(), text, 50) == sorted(known, reverse=True)


def test_a_full_last_page_has_no_next(team):
    ask(team, "one", "one")
    assert team.connect().search("one", limit=2).next is None


def test_every_one_of_many_words_must_occur(team):
    words = [f"wörd{n}x" for n in range(40)]
    known = ask(team, " ".join(words), *(" ".join(words[:n] + words[n + 1 :]) for n in range(40)))
    assert ids(team.connect().search(" ".join(words).upper())) == known[:1]


@pytest.mark.parametrize(
    "wrong",
    [
        {"limit": 0},
        {"after": "nonsense"},
        {"after": "W10="},
        {"place": "prompt"},
        {"days": 0},
        {"text": "a" * 20_000},
    ],
)
def test_a_search_that_cannot_be_done_says_so(direct_team, wrong):
    with pytest.raises(InputError):
        direct_team.connect().search(**wrong)
