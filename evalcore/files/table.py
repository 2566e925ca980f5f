"""Any accepted file as headers and rows of text."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath

from evalcore.errors import InputError
from evalcore.files.csv_reader import CsvFile
from evalcore.files.headers import HEAD_ROWS, Vocabulary, asks, filled, plain
from evalcore.files.json_reader import JsonFile
from evalcore.files.source import MAX_COLUMNS, CellError, Row, Source, check_size, quoted


@dataclass(frozen=True)
class Table:
    name: str
    headers: list[str]
    has_header: bool
    # Whether a spreadsheet could have opened it, so that its text may be guarded.
    spreadsheet: bool
    notices: list[str]
    _read: Callable[[], Iterator[Row]]
    _header_row: int
    _max_rows: int

    def rows(self) -> Iterator[Row]:
        """Stream the filled rows from the top, each as wide as the headers."""
        width, count = len(self.headers), 0
        for number, cells in self._read():
            if number <= self._header_row:
                continue
            count += 1
            if count > self._max_rows:
                raise InputError(
                    f"{self.name} has more than the limit of {self._max_rows:,} rows.",
                    "Split it into smaller files.",
                )
            if len(cells) != width:
                if filled(cells[width:]):
                    raise CellError(
                        f"the row has {len(cells)} cells, but the header has {width}.",
                        "Give every column a header, and put quotes around text that holds the separator.",
                    ).at(self.name, number)
                cells = cells[:width] + [""] * (width - len(cells))
            yield number, cells

    def match(self, vocabulary: Vocabulary) -> dict[str, int]:
        """Give each recognised field its column, refusing to choose between two of one name."""
        fields = vocabulary.match(self.headers)
        counts = Counter(map(plain, self.headers))
        for header in (self.headers[position] for position in fields.values()):
            if counts[plain(header)] > 1:
                raise InputError(
                    f"{self.name} has more than one column called {quoted(header)}.", "Rename or remove one."
                )
        return fields


def read_table(source: Source, vocabulary: Vocabulary, *, max_bytes: int, max_rows: int) -> Table:
    name, suffix = source.name, PurePath(source.name).suffix.lower()
    check_size(source, max_bytes)
    if suffix in (".json", ".jsonl", ".ndjson"):
        objects = JsonFile(source, vocabulary, max_rows)
        return Table(name, _checked(name, objects.headers), True, False, [], objects.rows, 0, max_rows)
    if suffix in (".csv", ".tsv", ".txt"):
        read, notices = CsvFile(source, vocabulary).rows, []
    elif suffix == ".xlsx":
        from evalcore.files.xlsx_reader import XlsxFile

        book = XlsxFile(source, vocabulary)
        read, notices = book.rows, book.notices
    else:
        raise InputError(
            f"{name} is not a kind of file that evalcore reads.",
            "Save it as .csv, .tsv, .txt, .xlsx, .json or .jsonl.",
        )
    head = list(islice(read(), HEAD_ROWS))
    position = _header_position(head, vocabulary)
    number, cells = (0, []) if position is None else head[position]
    if position:
        notices = [*notices, f"The header is in row {number}; what stands above it is left out."]
    # A workbook's cells cannot slip sideways, so there a column needs no header.
    width = len(cells) if cells and suffix != ".xlsx" else max((len(row) for _, row in head), default=0)
    headers = _checked(name, [cell or "" for cell in cells] + [""] * (width - len(cells)))
    return Table(name, headers, position is not None, True, notices, read, number, max_rows)


def _header_position(head: list[Row], vocabulary: Vocabulary) -> int | None:
    found = vocabulary.find(head)
    if found.fields:
        return found.position
    # An unfamiliar header is the first row with several cells, unless questions have begun by then.
    for position, (_, cells) in enumerate(head):
        if asks(cells):
            break
        if filled(cells) > 1:
            return position
    return None


def _checked(name: str, headers: list[str]) -> list[str]:
    if not headers:
        raise InputError(f"{name} is empty.", "Choose a file with at least one row.")
    if len(headers) > MAX_COLUMNS:
        raise InputError(
            f"{name} has more than the limit of {MAX_COLUMNS:,} columns.", "Remove those that are not needed."
        )
    return [header.strip() or f"Column {number}" for number, header in enumerate(headers, 1)]
