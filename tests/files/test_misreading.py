"""What a file says is read as it is meant, or refused by name."""

import io
import json
import zipfile
from datetime import date

import pytest

from evalcore.errors import InputError
from evalcore.files.cases import read_cases
from evalcore.files.source import Upload
from tests.files.test_case_files import questions, upload, workbook
from tests.files.test_log_files import CALL, MESSAGE, RATING, read, table


@pytest.mark.parametrize(
    ("question", "encoding"),
    [
        ("年假还有几天", "gbk"),
        ("Ile dni urlopu mi zostało?", "cp1250"),
        ("Kolik dní dovolené mi zbývá?", "cp1250"),
        ("Ik wil één dag vrij in België", "mac_roman"),
        ("België", "mac_roman"),
        ("Сколько дней отпуска у меня осталось?", "cp1251"),
        ("België", "mac-roman"),
    ],
)
@pytest.mark.parametrize("more", [[], ["Wanneer krijg ik mijn salaris?", "Waar vind ik mijn loonstrook?"]])
def test_text_in_an_old_encoding_is_read_or_refused_and_never_garbled(question, encoding, more):
    try:
        assert questions(upload("\r\n".join(["question", question, *more]).encode(encoding))) == [
            question,
            *more,
        ]
    except InputError as error:
        assert "CSV UTF-8" in error.remedy


def test_a_few_sentences_settle_the_encoding():
    lines = ["我今年还有几天年假？", "我的工资单在哪里可以找到？", "我可以在家工作吗？", "如何申请病假？"]
    assert questions(upload("\n".join(["question", *lines]).encode("gbk"))) == lines


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.08, "0%", "8%"),
        (0.125, "0.00%", "12.50%"),
        (1500, '"€"#,##0', "€1,500"),
        (1500, "[$€-413]\\ #,##0.00", "€ 1,500.00"),
        (1500, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "$1,500"),
        (2.5, '0" days"', "3 days"),
        (8, '0"%"', "8%"),
        (date(2026, 5, 1), "yyyy\\-mm\\-dd", "2026-05-01"),
    ],
)
def test_a_formatted_cell_is_read_as_it_is_shown(value, number_format, shown):
    source = workbook(
        {"A1": "question", "B1": "must contain", "A2": "How much?", "B2": (value, number_format)}
    )
    assert [draft.checks.must_contain for draft in read_cases(source)] == [[shown]]


@pytest.mark.parametrize(
    "cell", [(0.5, "# ?/?"), (date(2026, 5, 1), "d-mmm"), (1500, "0.00E+00"), (1500, "0,")]
)
def test_a_cell_whose_looks_are_unknown_is_named(cell):
    with pytest.raises(InputError, match=r"row 2, column 'must contain'.*apostrophe"):
        read_cases(workbook({"A1": "question", "B1": "must contain", "A2": "When?", "B2": cell}))


def test_a_formatted_latency_is_still_a_number():
    cells = {f"{c}1": name for c, name in zip("ABCDE", [*CALL, "latency_ms"], strict=True)}
    cells |= {"A2": (1234, "#,##0"), "B2": "2026-03-01", "C2": (0.08, "0%"), "E2": (1500, '#,##0" ms"')}
    [call] = read("calls", workbook(cells))
    assert (call["id"], call["user_message"], call["latency_ms"]) == ("1234", "8%", 1500)


def test_a_strict_workbook_says_how_to_save_it():
    strict = io.BytesIO()
    with (
        zipfile.ZipFile(workbook({"A1": "question"}).stream) as usual,
        zipfile.ZipFile(strict, "w") as archive,
    ):
        for name in usual.namelist():
            part = usual.read(name)
            for family in (b"spreadsheetml", b"officeDocument"):
                old = b"schemas.openxmlformats.org/" + family + b"/2006"
                part = part.replace(old, b"purl.oclc.org/ooxml/" + family)
            archive.writestr(name, part)
    with pytest.raises(InputError, match=r"Strict Open XML.*Excel Workbook"):
        read_cases(Upload("cases.xlsx", strict))


@pytest.mark.parametrize("heading", ["Employee questions", "Frage", "frage", "Wat men typt:"])
@pytest.mark.parametrize("rows", [["Where is HR?", "Can I go?"], ["Urlaub beantragen", "Krank melden"]])
def test_a_first_row_that_could_be_a_header_is_asked_about(heading, rows):
    source = upload("\n".join([heading, *rows]))
    with pytest.raises(InputError, match=f"'{heading}', which could be a header or a question"):
        read_cases(source)
    assert [draft.inbound_text for draft in read_cases(source, header=True)] == rows
    assert [draft.inbound_text for draft in read_cases(source, header=False)] == [heading, *rows]


def test_only_text_parts_are_what_was_said():
    reply = [{"type": "reasoning", "text": "Hmm."}, {"type": "text", "text": "Hello"}]
    said = [("user", "Hi"), ("assistant", reply), ("user", [{"type": "input_text", "text": "Leave?"}])]
    line = json.dumps({"messages": [{"role": role, "content": content} for role, content in said]})
    [draft] = read_cases(upload(line, "chat.jsonl"))
    assert [message.content for message in draft.conversation_history] == ["Hi", "Hello"]
    assert draft.inbound_text == "Leave?"


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_is_read_under_the_name_of_jsonl(indent):
    text = json.dumps([{"question": "One?"}, {"question": "Two?"}], indent=indent)
    assert questions(upload(text, "cases.jsonl")) == ["One?", "Two?"]


@pytest.mark.parametrize("nothing", ["null", "\\N", "NaN", "NA"])
def test_a_word_for_no_value_is_no_value(nothing):
    [rating] = read("feedback", table(RATING | dict.fromkeys(["auto_analysis", "comment"], nothing)))
    [call] = read("calls", table(CALL | dict.fromkeys(["latency_ms", "retrieved", "message_id"], nothing)))
    assert (rating["auto_analysis"], rating["comment"]) == (None, None)
    assert (call["latency_ms"], call["retrieved"], call["message_id"]) == (None, None, None)


def test_nan_in_json_is_no_latency_and_na_can_be_a_department():
    line = json.dumps(CALL | {"latency_ms": float("nan"), "department": "NA"})
    [call] = read("calls", upload(line, "calls.jsonl"))
    assert (call["latency_ms"], call["department"]) == (None, "NA")


def test_the_text_format_of_copy_is_read_as_postgresql_wrote_it(direct_team):
    text = '"Two"\nlines,\ta \\n and C:\\temp'
    query = "copy (select 1 id, now() created_at, %s::text user_message, %s::text response_text) to stdout (header)"

    def copied(reply):
        with direct_team.connection.cursor().copy(query, [text, reply]) as copy:
            return upload(b"".join(map(bytes, copy)), "calls.txt")

    assert [(call["user_message"], call["response_text"]) for call in read("calls", copied(None))] == [
        (text, None)
    ]
    with pytest.raises(InputError, match=r"\\copy.*format csv"):
        read("calls", copied("Without a null, nothing tells the format."))


def test_other_backslashes_between_tabs_are_text():
    assert questions(upload("name\tquestion\na\tIs it in C:\\new\\HR?\n", "a.tsv")) == [
        "Is it in C:\\new\\HR?"
    ]


def test_ratings_that_are_all_one_are_refused():
    with pytest.raises(InputError, match="one star"):
        read("feedback", table(RATING | {"rating": "1"}, RATING | {"id": "2", "rating": "1"}))


def test_true_and_false_are_read_as_a_german_excel_writes_them():
    messages = read("messages", table(*(MESSAGE | {"from_self": text} for text in ["WAHR", "FALSCH"])))
    ratings = read("feedback", table(*(RATING | {"rating": text} for text in ["WAHR", "FALSCH"])))
    assert [row["from_self"] for row in messages] == [True, False]
    assert [row["rating"] for row in ratings] == ["positive", "negative"]


def test_an_empty_rating_is_a_withdrawn_vote():
    assert [row["rating"] for row in read("feedback", table(RATING, RATING | {"rating": ""}))] == [
        "negative",
        None,
    ]


@pytest.mark.parametrize("time", ["9999-12-31 23:59:59-05", "0001-01-01 00:00:00", "58000-01-01", "infinity"])
def test_a_time_out_of_range_is_named(time):
    with pytest.raises(InputError, match=f"row 2, column 'created_at': '{time}' is not"):
        read("calls", table(CALL | {"created_at": time}))


@pytest.mark.parametrize(
    ("columns", "rater"),
    [
        *(({name: "Ann"}, "Ann") for name in ["person_id", "user_id", "rater_id", "rater", "voter_id"]),
        ({"question": "q", "reply": "r", "call_id": "1", "person_id": "Asker", "rater": "Ann"}, "Ann"),
        ({"question": "q", "reply": "r", "call_id": "1", "person_id": "Asker"}, None),
    ],
)
def test_the_rater_is_read_and_the_asker_is_not_taken_for_one(columns, rater):
    assert read("feedback", table(RATING | columns))[0]["person_id"] == rater
