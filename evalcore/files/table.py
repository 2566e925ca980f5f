"""Any accepted file as headers and rows of text."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import PurePath

from evalcore.errors import InputError
from evalcore.files.csv_reader import CsvFile
from evalcore.files.headers import HEAD_ROWS, Vocabulary, asks, filled, plain
from evalcore.files.json_reader import JsonFile
from evalcore.files.source import MAX_COLUMNS, CellError, Row, Source, check_size, quoted


class Table:
    def __init__(
        self,
        source: Source,
        vocabulary: Vocabulary,
        *,
        max_bytes: int,
        max_rows: int,
        header: bool | None = None,
    ) -> None:
        """`header` says whether the first row is one, for a file in which no header is recognised."""
        self.name = source.name
        self.notices: list[str] = []
        self.decimal = "."
        self.doubtful_heading: str | None = None
        self._vocabulary = vocabulary
        self._max_rows = max_rows
        self._header_row = 0
        self._read: Callable[[], Iterator[Row]]
        suffix = PurePath(self.name).suffix.lower()
        # Only in such a file can an export have put an apostrophe before a formula.
        self.spreadsheet = suffix not in (".json", ".jsonl", ".ndjson")
        check_size(source, max_bytes)
        if not self.spreadsheet:
            objects = JsonFile(source, vocabulary, max_rows)
            self._read, headers = objects.rows, objects.headers
        elif suffix in (".csv", ".tsv", ".txt"):
            text = CsvFile(source, vocabulary)
            self._read, self.decimal = text.rows, text.decimal
            headers = self._find_headers(header, widen=False)
        elif suffix == ".xlsx":
            from evalcore.files.xlsx_reader import XlsxFile

            book = XlsxFile(source, vocabulary)
            self._read, self.notices = book.rows, book.notices
            # In a CSV a cell past the last header means a stray separator; in a workbook it is a column.
            headers = self._find_headers(header, widen=True)
        else:
            raise InputError(
                f"{self.name} is not a kind of file that evalcore reads.",
                "Save it as .csv, .tsv, .txt, .xlsx, .json or .jsonl.",
            )
        if not headers:
            raise InputError(f"{self.name} is empty.", "Choose a file with at least one row.")
        if len(headers) > MAX_COLUMNS:
            raise InputError(
                f"{self.name} has more than the limit of {MAX_COLUMNS:,} columns.", "Remove those not needed."
            )
        self.headers = [header.strip() or f"Column {number}" for number, header in enumerate(headers, 1)]
        self._titled = {position for position, header in enumerate(headers) if header.strip()}
        self._last_header = max(
            (end for end, header in enumerate(headers, 1) if header), default=len(headers)
        )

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
                if len(cells) > width and filled(cells[self._last_header :]):
                    raise CellError(
                        f"the row has {len(cells)} cells, but the header has {width}.",
                        "Give every column a header, and put quotes around text that holds the separator.",
                    ).at(self.name, number)
                cells = cells[:width] + [""] * (width - len(cells))
            yield number, cells

    def match(self) -> dict[str, int]:
        """Give each recognised field its column, refusing to choose between two of one name."""
        fields = self._vocabulary.match(self.headers)
        counts = Counter(map(plain, self.headers))
        for header in (self.headers[position] for position in fields.values()):
            if counts[plain(header)] > 1:
                raise InputError(
                    f"{self.name} has more than one column called {quoted(header)}.", "Rename or remove one."
                )
        return fields

    def left_out(self, read: Collection[int]) -> list[str]:
        """The notices, and one that names every column but those at the positions `read`."""
        top = islice(self.rows(), HEAD_ROWS)
        present = self._titled | {position for _, cells in top for position, cell in enumerate(cells) if cell}
        unused = ", ".join(quoted(self.headers[position]) for position in sorted(present - set(read)))
        return self.notices + ([f"{self.name} has columns that are not read: {unused}."] if unused else [])

    def _find_headers(self, header: bool | None, *, widen: bool) -> list[str]:
        head = [(number, cells[: MAX_COLUMNS + 1]) for number, cells in islice(self._read(), HEAD_ROWS)]
        position = _header_position(head, self._vocabulary, header)
        widest = max((len(cells) for _, cells in head), default=0)
        if position is None:
            self.doubtful_heading = _doubtful_heading(head) if header is None else None
            self.notices.append("No header was recognised, so the first row is read as data.")
            return [""] * widest
        self._header_row, cells = head[position]
        if position:
            self.notices.append(f"The header is in row {self._header_row}; what stands above it is left out.")
        return [cell or "" for cell in cells] + [""] * (widest - len(cells) if widen else 0)


def _header_position(head: list[Row], vocabulary: Vocabulary, header: bool | None) -> int | None:
    found = vocabulary.find(head)
    if found.fields:
        return found.position
    if header is not None:
        return 0 if header and head else None
    # An unfamiliar header is the first row with several cells, unless questions have begun by then.
    for position, (_, cells) in enumerate(head):
        if asks(cells):
            break
        if filled(cells) > 1:
            return position
    return None


def _doubtful_heading(head: list[Row]) -> str | None:
    """The top of a single column, if it is a few words such as "Employee questions" that are no sentence."""
    if len(head) < 2 or filled(head[0][1]) > 1:
        return None
    first, *others = ("".join(filter(None, cells)).strip() for _, cells in head)
    if first.endswith(tuple(".!。")) or asks([first]) or len(first.split()) > 6:
        return None
    # Typed keywords, such as "verlof aanvragen", are all alike.
    return None if first.islower() and " " in first and not asks(others) else first
