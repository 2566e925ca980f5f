import csv
import errno
import io
import json
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from evalcore.errors import InputError, StoreError
from evalcore.files import xlsx_writer
from evalcore.files.columns import Column
from evalcore.files.writer import save, write

ZONE = ZoneInfo("Europe/Amsterdam")
COLUMNS = [
    Column("id"),
    Column("at", "time"),
    Column("reply"),
    Column("tokens", "integer"),
    Column("change", "number"),
    Column("rising", "boolean"),
    Column("retrieved", "json"),
]
ROW = [
    "9007199254740993123",
    "2026-06-10T00:30:00+02:00",
    'Zoë said "yes", then left',
    None,
    -0.25,
    True,
    [{"title": 'Reiskosten "België"'}],
]
FORMULAS = ["=1+1", "+31 20 000 0000", "@team", "-2+3", " =1+1", "\t=1+1"]


def export(format, columns, rows, **options):
    stream = io.BytesIO()
    written = write(stream, format, columns, [rows], zone=ZONE, **options)
    return stream.getvalue(), written


def sheet(data):
    return openpyxl.load_workbook(io.BytesIO(data)).active


@pytest.mark.parametrize(
    ("excel", "separator", "number"), [("english", ",", "-0.25"), ("dutch", ";", "-0,25")]
)
def test_csv_holds_each_value_in_one_cell(excel, separator, number):
    data, _ = export("csv", COLUMNS, [ROW], excel=excel)
    header, row = csv.reader(io.StringIO(data.decode("utf-8-sig")), delimiter=separator)
    assert data.startswith(b"\xef\xbb\xbf")
    assert header == [column.name for column in COLUMNS]
    assert row[:6] == [*ROW[:3], "", number, "true"]
    assert json.loads(row[6]) == ROW[6]
    assert "België" in row[6]


def test_jsonl_keeps_types_and_readable_accents():
    data, _ = export("jsonl", COLUMNS, [ROW])
    assert list(json.loads(data).values()) == ROW
    assert "Zoë" in data.decode()


def test_xlsx_has_real_dates_and_numbers_under_a_frozen_header():
    opened = sheet(export("xlsx", COLUMNS, [ROW])[0])
    assert opened["B1"].value == "at (Europe/Amsterdam)"
    local = datetime.fromisoformat("2026-06-10T00:30")
    assert [cell.value for cell in opened[2]][:6] == [ROW[0], local, ROW[2], None, -0.25, True]
    assert opened.freeze_panes == "A2"
    assert len(ROW[2]) < opened.column_dimensions["C"].width < 40


def test_no_text_becomes_a_formula():
    rows = [[text] for text in [*FORMULAS, "'s ochtends"]]
    data, _ = export("csv", [Column("question")], rows)
    cells = [cell for (cell,) in csv.reader(io.StringIO(data.decode("utf-8-sig")))]
    assert cells[1:] == [*("'" + text for text in FORMULAS), "'s ochtends"]
    column = sheet(export("xlsx", [Column("question")], rows)[0])["A"][1:]
    assert [(cell.data_type, cell.value) for cell in column] == [("s", text) for (text,) in rows]


def test_xlsx_names_the_cells_that_it_altered():
    data, written = export(
        "xlsx", [Column("reply")], [["a\vb"], ["x" * 40_000], ["😀" * 20_000], ["x" * 32_767]]
    )
    escaped, cut = written.notices
    assert "in A2 (reply). JSONL keeps" in escaped
    assert "in A3 (reply), A4 (reply). JSONL keeps" in cut
    assert all(len(cell.value.encode("utf-16-le")) <= 2 * 32_767 for cell in sheet(data)["A"])


def test_xlsx_refuses_more_rows_than_a_sheet_holds(monkeypatch):
    monkeypatch.setattr(xlsx_writer, "MAX_ROWS", 2)
    assert export("xlsx", COLUMNS, [ROW] * 2)[1].rows == 2
    with pytest.raises(InputError, match=r"at most 2 rows.*\.csv"):
        export("xlsx", COLUMNS, [ROW] * 3)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_page_is_written_before_the_next_is_fetched(format):
    stream, sizes = io.BytesIO(), []

    def pages():
        for _ in range(3):
            sizes.append(stream.tell())
            yield [ROW, ROW]

    assert write(stream, format, COLUMNS, pages(), zone=ZONE).rows == 6
    assert sizes[0] < sizes[1] < sizes[2]


@pytest.mark.parametrize("name", ["out.csv", "out.XLSX", "out.jsonl"])
@pytest.mark.parametrize(
    ("fault", "raised"),
    [(StoreError("Gone.", "Retry."), StoreError), (OSError(errno.ENOSPC, "No space left"), InputError)],
)
def test_a_failed_export_leaves_the_old_file_and_nothing_else(tmp_path, name, fault, raised):
    def pages():
        yield [ROW]
        raise fault

    path = tmp_path / name
    path.write_text("old")
    with pytest.raises(raised):
        save(path, COLUMNS, pages(), zone=ZONE)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


@pytest.mark.parametrize(("name", "cause"), [("absent/out.csv", "existing folder"), ("out.pdf", "End it in")])
def test_an_unusable_path_is_explained(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        save(tmp_path / name, COLUMNS, [], zone=ZONE)
