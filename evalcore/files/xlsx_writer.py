"""An export as an Excel workbook, within Excel's own limits."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

from pydantic_core import to_json
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from evalcore.errors import InputError
from evalcore.files.columns import Column, Pages, Written
from evalcore.files.escaping import CUT_MARK, guard

MAX_ROWS = 1_048_575
MAX_CELL = 32_767

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CUT = f"Text was cut at Excel's limit of {MAX_CELL:,} characters"
_ESCAPED = "Control characters were written as codes such as _x000B_"
_CELLS_NAMED = 10
_WIDEST = 60


def write_xlsx(stream: BinaryIO, columns: Sequence[Column], pages: Pages, zone: ZoneInfo) -> Written:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _Sheet(book, columns, zone)
        try:
            for row in chain.from_iterable(pages):
                sheet.add(row)
            sheet.fit()
        finally:
            _close(book)
    return Written(rows=sheet.rows, notices=sheet.notices())


def _close(book: Workbook) -> None:
    try:
        book.close()
    except FileCreateError as wrapped:
        raise wrapped.args[0] from None


class _Sheet:
    def __init__(self, book: Workbook, columns: Sequence[Column], zone: ZoneInfo) -> None:
        self.rows = 0
        self._columns = columns
        self._zone = zone
        self._sheet = book.add_worksheet()
        self._time = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        # Formatted as text, a cell stays text when someone types 0042 or =1+1 into it.
        self._text = book.add_format({"num_format": "@"})
        self._altered: dict[str, tuple[int, list[str]]] = {}
        # An Excel date has no zone, so the header states it.
        headers = [f"{name} ({zone.key})" if kind == "time" else name for name, kind in columns]
        self._widths = [len(header) + 2 for header in headers]
        bold = book.add_format({"bold": True, "bottom": 1})
        for index, header in enumerate(headers):
            self._sheet.write_string(0, index, header, bold)
        self._sheet.freeze_panes(1, 0)

    def add(self, row: Sequence[Any]) -> None:
        if self.rows == MAX_ROWS:
            raise InputError(
                f"An Excel sheet holds at most {MAX_ROWS:,} rows, and this export has more.",
                "Export to .csv or .jsonl, or choose a shorter period.",
            )
        self.rows += 1
        for index, ((_, kind), value) in enumerate(zip(self._columns, row, strict=True)):
            if value is None:
                continue
            if kind == "time":
                value = datetime.fromisoformat(value).astimezone(self._zone).replace(tzinfo=None)
                self._sheet.write_datetime(self.rows, index, value, self._time)
            elif kind == "boolean":
                self._sheet.write_boolean(self.rows, index, value)
            elif kind in ("integer", "number") and abs(value) < 1e15:  # Excel keeps 15 digits.
                self._sheet.write_number(self.rows, index, value)
            else:
                value = self._fitted(to_json(value).decode() if kind == "json" else str(value), index)
                self._sheet.write_string(self.rows, index, value, self._text)
            self._widths[index] = max(self._widths[index], len(str(value)))

    def fit(self) -> None:
        for index, (column, width) in enumerate(zip(self._columns, self._widths, strict=True)):
            style = self._text if column.kind in ("text", "json") else None
            self._sheet.set_column(index, index, min(width + 2, _WIDEST), style)
        self._sheet.autofilter(0, 0, self.rows, len(self._columns) - 1)

    def notices(self) -> list[str]:
        return [
            f"{change} in {', '.join(cells)}"
            + (f" and {count - len(cells):,} more cells" if count > len(cells) else "")
            + ". JSONL keeps such text whole."
            for change, (count, cells) in self._altered.items()
        ]

    def _fitted(self, text: str, index: int) -> str:
        # A string cell never runs; only text that an import would misread needs the guard.
        if text.startswith(("'", "#")):
            text = guard(text)
        units = text.encode("utf-16-le")  # Excel counts an emoji as two characters.
        if len(units) > 2 * MAX_CELL:
            text = units[: 2 * (MAX_CELL - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
            self._note(_CUT, index)
        if _CONTROL.search(text):
            self._note(_ESCAPED, index)
        return text

    def _note(self, change: str, index: int) -> None:
        count, cells = self._altered.get(change, (0, []))
        cell = f"{xl_rowcol_to_cell(self.rows, index)} ({self._columns[index].name})"
        self._altered[change] = (count + 1, [*cells, cell][:_CELLS_NAMED])
