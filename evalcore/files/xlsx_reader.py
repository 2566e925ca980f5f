"""Rows of an Excel workbook, as the text that its cells show."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook

from evalcore.errors import InputError
from evalcore.files.headers import HEAD_ROWS, Vocabulary
from evalcore.files.source import (
    MAX_COLUMNS,
    MB,
    CellError,
    ErrorValue,
    Formatted,
    Number,
    Row,
    Source,
    open_bytes,
    quoted,
)
from evalcore.models.base import storable

MAX_UNPACKED = 200 * MB

_LAST_ROW = 1_048_576
# A code such as _x000B_. XlsxWriter guards only the first of two that overlap, and none before a control's.
_CODE = re.compile(r"_x005F(_x[0-9a-f]{4}_)|_x([0-9a-f]{4})_(?!x(?:00[01][0-9a-f]|FFF[EF])_)", re.IGNORECASE)
# In a number format: padding and colours, which show nothing, and the marks around literal text.
_UNSEEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|[_*].|\[[A-Za-z]+]')
_DIGITS = re.compile(r"([^0#?@]*)(#,##)?(0+)(?:\.(0+))?([^0#?,][^0#?]*|)")
# What openpyxl lets through from a file that is not a sound workbook.
_DAMAGE = (BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, TypeError, RuntimeError)


class XlsxFile:
    """The first visible sheet among those with the most recognised headers."""

    def __init__(self, source: Source, vocabulary: Vocabulary) -> None:
        self._source = source
        with self._open() as book:
            if not book.worksheets:
                raise InputError(
                    f"{source.name} has no sheet that evalcore can read, as when it is a Strict Open XML workbook.",
                    "In Excel, save it as the type Excel Workbook (.xlsx).",
                )
            heads = {
                sheet.title: head
                for sheet in book.worksheets
                if sheet.sheet_state == "visible" and (head := list(islice(self._read(sheet), HEAD_ROWS)))
            }
        self._title = max(heads, key=lambda title: vocabulary.find(heads[title])[:2], default=None)
        others = ", ".join(quoted(title) for title in heads if title != self._title)
        self.notices = (
            [f"Only the sheet {quoted(self._title or '')} is read, not {others}."] if others else []
        )

    def rows(self) -> Iterator[Row]:
        if self._title is not None:
            with self._open() as book:
                yield from self._read(book[self._title])

    @contextmanager
    def _open(self) -> Iterator[Any]:
        name = self._source.name
        with open_bytes(self._source) as stream:
            try:
                if sum(part.file_size for part in ZipFile(stream).infolist()) > MAX_UNPACKED:
                    raise InputError(
                        f"{name} unpacks to more than the limit of {MAX_UNPACKED // MB} MB.",
                        "Save it as CSV UTF-8.",
                    )
                with warnings.catch_warnings(action="ignore"):  # They are about styles.
                    book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
                with closing(book):
                    yield book
            except (*_DAMAGE, OSError) as error:
                raise InputError(
                    f"{name} is not a readable .xlsx workbook: it is damaged, has a password or is "
                    "another kind of file.",
                    "Open it in Excel and save it as .xlsx without a password.",
                ) from error

    def _read(self, sheet: Any) -> Iterator[Row]:
        # The range that a sheet claims may be far too large, or too small.
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(), 1):
            if number > _LAST_ROW or len(row) > MAX_COLUMNS:
                raise CellError(
                    f"the sheet reaches past the limit of {MAX_COLUMNS:,} columns and {_LAST_ROW:,} rows.",
                    "Copy the table to a new workbook.",
                ).at(self._source.name, number)
            cells = [_text(cell) for cell in row]
            if any(map(str.strip, cells)):
                yield number, [*cells]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        text = _CODE.sub(lambda code: code[1] or chr(int(code[2], 16)), value)
        return ErrorValue(value) if cell.data_type == "e" else storable(text)
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        date = Formatted(value.date() if isinstance(value, datetime) and value.time() == time() else value)
        if cell.number_format.replace("\\", "") == "yyyy-mm-dd":
            date.shown = date[:10]
        return date
    if abs(value) >= 1e15:  # Excel has dropped digits, and the spelling says so.
        return Number(f"{value:.14E}")
    digits = f"{value:.15g}"
    if cell.number_format.lower() in ("general", "@"):
        return Number(digits)
    shown = _shown(Decimal(digits), cell.number_format)
    # An id such as 0042 keeps its zeros.
    number = Formatted(shown if shown and shown.isdecimal() and int(shown) == value else digits)
    number.shown = shown
    return number


def _shown(value: Decimal, number_format: str) -> str | None:
    """As an English Excel shows digits with text around them. None for other formats, such as fractions."""
    first, *others = _UNSEEN.sub(r"\1\2\3", number_format).split(";")
    found = _DIGITS.fullmatch(first)
    if not found or "[" in first or (others and value <= 0):
        return None
    before, grouped, whole, decimals, after = found.groups("")
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        value *= 100
    width = len(f"{whole}.{decimals}".rstrip("."))
    with localcontext(rounding=ROUND_HALF_UP):
        digits = format(abs(value), f"0{width}{',' if grouped else ''}.{len(decimals)}f")
    return f"{'-' if value < 0 else ''}{before}{digits}{after}".strip()
