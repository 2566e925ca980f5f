"""A file to import: its bytes, its text, and the limits that every format shares."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, TextIO

import chardet

from evalcore.errors import InputError

MB = 1_000_000
MAX_ROW = 8_000_000
MAX_COLUMNS = 1_000

_BLOCK = 65_536
# With more to choose from, short Windows-1252 text is often taken for a rare encoding.
_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "cp932 cp949 big5 gb18030 mac-roman"
)
SAVE_AS_UTF8 = "Save it as CSV UTF-8 or as .xlsx."


class Upload(NamedTuple):
    name: str
    stream: io.BytesIO


Source = Path | Upload

# A row's number as a spreadsheet shows it, and its cells. None is a key that a JSON object lacks.
Row = tuple[int, list[str | None]]


class Number(str):
    """A cell that the file itself typed as a number, so that a point in it is a decimal point."""


class ErrorValue(str):
    """A cell that shows an error such as #REF! in place of a value."""


class Formatted(Number):
    """A number or date that a workbook shows otherwise: 0.08 as 8%. `shown` is None where that is unknown."""

    shown: str | None = None


class CellError(InputError):
    """A value is unusable. The cause continues a sentence that starts with its row and column."""

    def at(self, name: str, row: int, column: str | None = None) -> InputError:
        place = f"{name}, row {row}" + (f", column {quoted(column)}" if column else "")
        return InputError(f"{place}: {self.cause}", self.remedy)


class ChoiceError(CellError):
    """The file can be read once a person has chosen. The command has an option for each `choice`."""

    def __init__(self, cause: str, remedy: str, choice: Literal["columns", "header", "dates"]) -> None:
        super().__init__(cause, remedy)
        self.choice = choice

    def at(self, name: str, row: int, column: str | None = None) -> InputError:
        return ChoiceError(super().at(name, row, column).cause, self.remedy, self.choice)


def quoted(text: str) -> str:
    """Show a value from a file in a message, short and without control characters."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def row_too_long() -> CellError:
    return CellError(f"the row is longer than the limit of {MAX_ROW:,} characters.", "Shorten or remove it.")


@contextmanager
def open_bytes(source: Source) -> Iterator[BinaryIO]:
    """Each call gives a stream of its own, so that two readings can overlap. An upload's bytes are not copied."""
    try:
        with (
            io.BytesIO(source.stream.getvalue())
            if isinstance(source, Upload)
            else source.open("rb") as stream
        ):
            yield stream
    except OSError as error:
        raise InputError(
            f"{source} could not be read: {error.strerror or error}.", "Check the path and its permissions."
        ) from error


def check_size(source: Source, limit: int) -> None:
    with open_bytes(source) as stream:
        if stream.seek(0, io.SEEK_END) > limit:
            raise InputError(
                f"{source.name} is larger than the limit of {limit // MB:,} MB.",
                "Split it into smaller files.",
            )


@contextmanager
def open_text(source: Source) -> Iterator[TextIO]:
    """Stream the file's text, line ends untouched."""
    with open_bytes(source) as stream:
        encoding = _encoding(stream)
        if not encoding:
            raise InputError(
                f"{source.name} is not UTF-8, UTF-16 or Windows-1252 text, or too short to tell.",
                SAVE_AS_UTF8,
            )
        stream.seek(0)
        try:
            with io.TextIOWrapper(stream, encoding, newline="") as text:
                yield text
        except UnicodeError as error:
            raise InputError(f"{source.name} mixes text encodings or is damaged.", SAVE_AS_UTF8) from error


def _encoding(stream: BinaryIO) -> str | None:
    # ASCII lines would count in favour of Windows-1252, so chardet gets only the first of the others.
    while (block := stream.read(_BLOCK)) and block.isascii():
        pass
    lines = (block + stream.readline(_BLOCK)).splitlines(keepends=True)
    sample = b"".join(line for line in lines if not line.isascii())
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_ENCODINGS.split(), compat_names=False
    )
    # In a close call, what a Western Excel writes is by far the likelier.
    best = max(
        guesses, key=lambda guess: guess["confidence"] * (1.25 if guess["encoding"] == "cp1252" else 1)
    )
    # A few letters do not tell one old encoding from another, and a wrong guess would be stored for good.
    western = sample.decode(best["encoding"] or "ascii", "ignore") == sample.decode("cp1252", "replace")
    return best["encoding"] if western or best["confidence"] >= 0.3 else None
