"""A file to import: its bytes, its text, and the limits that every format shares."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, TextIO

import chardet

from evalcore.errors import InputError

MB = 1_000_000
MAX_CELL = 2_000_000
MAX_ROW = 8_000_000
MAX_COLUMNS = 1_000

_BLOCK = 65_536
# With more to choose from, short Windows-1252 text is often taken for a rare encoding.
_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "cp932 cp949 big5 gb18030 mac-roman"
)
_SAVE_AS_UTF8 = "Save it as CSV UTF-8 or as .xlsx."


class Upload(NamedTuple):
    """A seekable stream and its file's name. Reading it leaves it open."""

    name: str
    stream: BinaryIO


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


class ChoiceError(InputError):
    """The file can be read once a person has chosen. Each face has its own control for each `choice`."""

    def __init__(self, cause: str, remedy: str, choice: Literal["columns", "header", "dates"]) -> None:
        super().__init__(cause, remedy)
        self.choice = choice


class CellError(InputError):
    """A value is unusable. The cause continues a sentence that starts with its row and column."""

    def at(self, name: str, row: int, column: str | None = None) -> InputError:
        place = f"{name}, row {row}" + (f", column {quoted(column)}" if column else "")
        return InputError(f"{place}: {self.cause}", self.remedy)


def quoted(text: str) -> str:
    """Show a value from a file in a message, short and without control characters."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def too_long(what: str, limit: int) -> CellError:
    return CellError(f"the {what} is longer than the limit of {limit:,} characters.", "Shorten or remove it.")


def too_wide(name: str) -> InputError:
    return InputError(
        f"{name} has more than the limit of {MAX_COLUMNS:,} columns.", "Remove those that are not needed."
    )


@contextmanager
def open_bytes(source: Source) -> Iterator[BinaryIO]:
    if isinstance(source, Upload):
        source.stream.seek(0)
        yield source.stream
        return
    try:
        with source.open("rb") as stream:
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
        sample = _telling_lines(stream)
        guesses = chardet.detect_all(
            sample, ignore_threshold=True, include_encodings=_ENCODINGS.split(), compat_names=False
        )
        # In a close call, what a Western Excel writes is by far the likelier.
        guess = max(guesses, key=lambda g: g["confidence"] * (1.25 if g["encoding"] == "cp1252" else 1))
        encoding = guess["encoding"]
        # A few letters do not tell one old encoding from another, and a wrong guess would be stored for good.
        if not encoding or (
            guess["confidence"] < 0.3
            and sample.decode(encoding, "ignore") != sample.decode("cp1252", "replace")
        ):
            raise InputError(
                f"{source.name} is not UTF-8, UTF-16 or Windows-1252 text, or too short to tell.",
                _SAVE_AS_UTF8,
            )
        stream.seek(0)
        text = io.TextIOWrapper(stream, encoding, newline="")
        try:
            yield text
        except UnicodeError as error:
            raise InputError(f"{source.name} mixes text encodings or is damaged.", _SAVE_AS_UTF8) from error
        finally:
            if not stream.closed:
                text.detach()


def _telling_lines(stream: BinaryIO) -> bytes:
    """The first lines that are not plain ASCII: any other line would speak for Windows-1252."""
    while (block := stream.read(_BLOCK)) and block.isascii():
        pass
    lines = (block + stream.readline(_BLOCK)).splitlines(keepends=True)
    return b"".join(line for line in lines if not line.isascii())
