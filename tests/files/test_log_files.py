import io
import json
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from evalcore.errors import InputError
from evalcore.files.columns import Column
from evalcore.files.logs import LOG_COLUMNS, read_logs
from evalcore.files.source import Upload
from evalcore.files.writer import write

ZONE = ZoneInfo("Europe/Amsterdam")
CALL = {"id": "1", "created_at": "2026-03-01 10:00:00+00", "user_message": "q", "response_text": "r"}
RATING = {"id": "1", "message_id": "m", "rating": "negative", "created_at": "2026-03-01"}
MESSAGE = {"id": "1", "conversation_id": "c", "from_self": "true", "text": "t", "created_at": "2026-03-01"}


def table(*rows):
    lines = [rows[0], *(row.values() for row in rows)]
    text = "\n".join(",".join('"' + cell.replace('"', '""') + '"' for cell in line) for line in lines)
    return Upload("rows.csv", io.BytesIO(text.encode()))


def read(kind, source, zone=ZONE, **options):
    rows = read_logs(kind, source, zone=zone, **options)
    return [dict(zip(LOG_COLUMNS[kind], values, strict=True)) for _, values in rows]


def times(*spellings, **options):
    source = table(*(CALL | {"created_at": spelling} for spelling in spellings))
    return [call["created_at"] for call in read("calls", source, **options)]


def test_a_supabase_export_keeps_its_text_and_loses_its_nulls():
    row = CALL | {
        "user_message": "'=a\nb ",
        "response_text": "null",
        "message_id": "null",
        "latency_ms": "NULL",
    }
    (call,) = read("calls", table(row | {"unknown": "x"}))
    assert {column: value for column, value in call.items() if value is not None} == {
        "id": "1",
        "created_at": datetime(2026, 3, 1, 10, tzinfo=UTC),
        "user_message": "'=a\nb ",
        "response_text": "null",
    }


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_an_export_of_calls_imports_again_in_another_zone(format):
    columns = [Column("id"), Column("created_at", "time"), Column("question"), Column("reply")]
    row = ["9007199254740993123", "2026-06-10T00:30:00+02:00", "=1+1", "Zoë", [{"score": 0.5}]]
    stream = io.BytesIO()
    write(stream, format, [*columns, Column("retrieved", "json")], [[row]], zone=ZONE)
    (call,) = read("calls", Upload(f"calls.{format}", stream), zone=ZoneInfo("Asia/Tokyo"))
    assert (call["id"], call["user_message"], call["response_text"]) == (row[0], "=1+1", "Zoë")
    assert call["created_at"] == datetime(2026, 6, 9, 22, 30, tzinfo=UTC)
    assert json.loads(call["retrieved"]) == row[4]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-25 13:30:00+00",
        "2026-03-25T13:30:00.000Z",
        "2026-03-25 13:30:00 UTC",
        "2026/03/25 14:30",
        "25-3-2026 14:30",
        "25.03.26 14:30:00",
        "3/25/2026 2:30 PM",
        "25 mrt 2026 14:30",
        "March 25, 2026 2:30 pm",
        "Wed, 25 Mar 2026 13:30:00 GMT",
        "46106,6041666667",
        "1774445400",
    ],
)
def test_spellings_of_one_moment_agree(spelling):
    assert times(spelling) == [datetime(2026, 3, 25, 13, 30, tzinfo=UTC)]


@pytest.mark.parametrize("form", ["%d-%m-%Y %H:%M", "%m/%d/%Y %I:%M %p"])
def test_one_telling_date_settles_every_row(form):
    draw = random.Random(6)
    start = datetime(2026, 1, 1, tzinfo=ZONE)
    moments = [start, start + timedelta(days=1)]
    moments += [start + timedelta(minutes=draw.randrange(500_000)) for _ in range(200)]
    assert times(*(moment.strftime(form) for moment in moments)) == moments


def test_a_date_that_reads_two_ways_needs_a_choice():
    with pytest.raises(
        InputError, match=r"row 2, column 'created_at'.*two ways.*the day or the month comes first"
    ):
        times("01/02/2026", "03/04/2026")
    assert times("01/02/2026", dates="day-first") == [datetime(2026, 2, 1, tzinfo=ZONE)]
    assert times("01/02/2026", dates="month-first") == [datetime(2026, 1, 2, tzinfo=ZONE)]


def test_dates_that_contradict_each_other_are_refused():
    with pytest.raises(InputError, match=r"row 3.*when read day-first"):
        times("25/03/2026", "03/25/2026")


@pytest.mark.parametrize("spelling", ["1234", "1,234", "1.234", "1\xa0234", "1.234,0", "1233.7", "1.234E+03"])
def test_spellings_of_one_number_agree(spelling):
    assert read("calls", table(CALL | {"total_tokens": spelling}))[0]["total_tokens"] == 1234


def test_a_latency_that_reads_two_ways_is_refused_unless_the_file_typed_it():
    with pytest.raises(InputError, match="two ways"):
        read("calls", table(CALL | {"latency_ms": "812.345"}))
    assert read("calls", table(CALL | {"latency_ms": "812,345"}))[0]["latency_ms"] == 812_345
    line = json.dumps(CALL | {"latency_ms": 812.345}).encode()
    assert read("calls", Upload("calls.jsonl", io.BytesIO(line)))[0]["latency_ms"] == 812


def test_booleans_and_ratings_are_normalised():
    messages = table(*(MESSAGE | {"from_self": text} for text in ["TRUE", "WAAR", "t", "Onwaar", "false"]))
    assert [row["from_self"] for row in read("messages", messages)] == [True] * 3 + [False] * 2
    spellings = ["Negative", "thumbs_down", "-1", "false", "Thumbs-Up", "1"]
    ratings = read("feedback", table(*(RATING | {"rating": text} for text in spellings)))
    assert [row["rating"] for row in ratings] == ["negative"] * 4 + ["positive"] * 2


def test_characters_that_postgresql_refuses_are_replaced():
    row = CALL | {"user_message": "a\0", "retrieved": r'["\u0000", "\\u0000", "\ud800"]'}
    (call,) = read("calls", table(row))
    assert call["user_message"] == "a\ufffd"
    assert json.loads(call["retrieved"]) == ["\ufffd", r"\u0000", "\ufffd"]


@pytest.mark.parametrize(
    ("kind", "rows", "message"),
    [
        ("calls", [CALL, CALL | {"id": "1,2E+17"}], "row 3, column 'id': a spreadsheet has rounded"),
        ("calls", [CALL | {"id": ""}], "row 2, column 'id': the cell is empty"),
        ("calls", [CALL | {"created_at": "00:00.1"}], "not a date"),
        ("calls", [CALL | {"latency_ms": "3000000000"}], "not a number from 0"),
        ("calls", [CALL | {"retrieved": "[NaN]"}], "column 'retrieved': this is not valid JSON"),
        ("calls", [{"id": "1", "created_at": "2026-03-01"}], "no column user_message, response_text"),
        ("calls", [RATING], "holds feedback, not calls"),
        ("calls", [RATING | {"question": "q", "reply": "r", "intent": "i"}], "holds feedback, not calls"),
        ("feedback", [MESSAGE], "holds messages, not feedback"),
        ("feedback", [RATING | {"rating": "meh"}], "'meh' is not a rating"),
        ("feedback", [RATING | {"rating": "0"}, RATING | {"rating": "-1"}], "both 0 and -1"),
        ("messages", [MESSAGE | {"from_self": "bot"}], "neither true nor false"),
    ],
)
def test_a_fault_is_named_with_its_place(kind, rows, message):
    with pytest.raises(InputError, match=message):
        read(kind, table(*rows))
