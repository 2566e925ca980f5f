"""Rows of CSV, TSV and TXT files."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple, cast

from evalcore.errors import InputError
from evalcore.files.headers import HEAD_ROWS, Vocabulary
from evalcore.files.source import MAX_COLUMNS, MAX_ROW, SAVE_AS_UTF8, Row, Source, open_text, row_too_long
from evalcore.models.base import storable

MAX_CELL = 2_000_000

_SEPARATORS = "\t;,|"
# No line holds a NUL, so with this separator every row is one cell.
_ONE_COLUMN = "\0"
_TYPED_LINES = 10_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[;,\t]*\s*', re.IGNORECASE)
# PostgreSQL's text format has tabs between cells, no quotes, and these escapes.
_ESCAPE = re.compile(r"\\[\\bfnrtvN]")


class _Dialect(NamedTuple):
    separator: str
    spaced: bool = False
    quoted: bool = True
    escaped: bool = False


class CsvFile:
    def __init__(self, source: Source, vocabulary: Vocabulary) -> None:
        self._source = source
        with open_text(source) as text:
            first = text.readline(200)
        if "\0" in first or first.startswith(("PK\x03\x04", "%PDF", "```")):
            raise InputError(f"{source.name} does not start as a plain table of text.", SAVE_AS_UTF8)
        self._declared = _SEPARATOR_LINE.fullmatch(first)
        heads = {mark: self._head(mark) for mark in (self._declared[1] if self._declared else _SEPARATORS)}
        self._dialect = _dialect(heads, vocabulary)
        self.decimal = "," if self._dialect.separator == ";" else "."
        if self._dialect.separator == "\t" and _is_copy_text(source):
            self._dialect = _Dialect("\t", quoted=False, escaped=True)
        if self._dialect.separator == _ONE_COLUMN and source.name.lower().endswith(".txt"):
            try:
                list(islice(self.rows(), _TYPED_LINES))
            except InputError:  # No spreadsheet wrote these quotes, so they belong to the text.
                self._dialect = _Dialect(_ONE_COLUMN, quoted=False)

    def rows(self) -> Iterator[Row]:
        return self._read(self._dialect, strict=True)

    def _head(self, separator: str) -> list[Row]:
        head: list[Row] = []
        # A wrong separator can make a quote look misplaced. Real faults are reported by `rows`.
        with suppress(InputError):
            for number, cells in islice(self._read(_Dialect(separator), strict=False), HEAD_ROWS):
                head.append((number, cells[:MAX_COLUMNS]))
        return head

    def _read(self, dialect: _Dialect, *, strict: bool) -> Iterator[Row]:
        name, number, length = self._source.name, 0, 0
        csv.field_size_limit(MAX_CELL)
        with open_text(self._source) as text:

            def lines() -> Iterator[str]:
                nonlocal length
                while line := text.readline(MAX_ROW + 1):
                    length += len(line)
                    if length > MAX_ROW:
                        raise row_too_long().at(name, number + 1)
                    yield storable(line) if "\0" in line else line

            reader = csv.reader(
                lines(),
                delimiter=dialect.separator,
                skipinitialspace=dialect.spaced,
                quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
                strict=strict,
            )
            if self._declared:
                next(csv.reader(lines()))
            lines_read = 0
            try:
                for cells in reader:
                    number, length, lines_read = number + 1, 0, reader.line_num
                    if dialect.escaped:
                        cells = [_ESCAPE.sub(_unescaped, cell) for cell in cells]
                    if any(map(str.strip, cells)):
                        yield number, cast("list[str | None]", cells)
            except csv.Error as error:
                line = lines_read + 1 + bool(self._declared)
                cause = (
                    f"a cell is longer than the limit of {MAX_CELL:,} characters, or a quote is never closed"
                    if "limit" in str(error)
                    else "a quote is never closed, or text follows the closing quote"
                )
                raise InputError(
                    f"{name}, row {number + 1} (line {line}): {cause}.",
                    'Put the whole cell between quotes, and write a quote inside it as "".',
                ) from error


def _unescaped(escape: re.Match[str]) -> str:
    return "" if escape[0] == r"\N" else codecs.decode(escape[0], "unicode_escape")


def _is_copy_text(source: Source) -> bool:
    """Whether PostgreSQL's \\copy wrote this file with tabs. Only a cell \\N proves it."""
    nulls = escapes = quotes = False
    with open_text(source) as text:
        for line in iter(partial(text.readline, MAX_ROW), ""):
            if "\\" in _ESCAPE.sub("", line):
                return False
            cells = line.rstrip("\r\n").split("\t")
            nulls |= r"\N" in cells
            escapes |= "\\" in line
            quotes |= '"' in line and any(cell.startswith('"') and cell.endswith('"') for cell in cells)
    if escapes and not nulls and not quotes:
        raise InputError(
            rf"{source.name} has backslashes that could be text, or escapes such as \n from PostgreSQL's \copy.",
            r"Save it as CSV; with \copy, add (format csv, header).",
        )
    return nulls


def _dialect(heads: dict[str, list[Row]], vocabulary: Vocabulary) -> _Dialect:
    """Choose the separator that reveals the most headers, or else the one that makes a regular table."""
    headers = []
    for separator, head in heads.items():
        found = vocabulary.find(head)
        if found.fields:
            cells = head[found.position][1]
            headers.append((found.core, found.fields, len(cells), separator, cells))
    if headers:
        *_, separator, cells = max(headers)
        if len(cells) == 1:
            return _Dialect(_ONE_COLUMN)
        return _Dialect(separator, spaced=all(not cell or cell[0] == " " for cell in cells[1:]))
    tables = [separator for separator, head in heads.items() if _is_table(separator, head)]
    return _Dialect(tables[0] if tables else _ONE_COLUMN)


def _is_table(separator: str, head: list[Row]) -> bool:
    widths = Counter(len(cells) for _, cells in head)
    if not head or widths[1] * 2 >= len(head):
        return False
    # A Dutch Excel leaves the commas in a single column of sentences unquoted.
    spaced = all(
        _is_punctuation(str(left), str(right)) for _, cells in head for left, right in pairwise(cells)
    )
    sentences = len(widths) > 1 or str(head[0][1][-1]).rstrip().endswith(("?", ".", "!"))
    return separator == "\t" or not (spaced and sentences)


def _is_punctuation(left: str, right: str) -> bool:
    """Whether the mark between two pieces is that of "Hi, there" or "about 1,5 days"."""
    return right.startswith(" ") or (" " in left and left[-1].isdigit() and right[:1].isdigit())
