"""A file to import: its bytes, its text, and the limits that every format shares."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from charset_normalizer import from_bytes

from evalcore.errors import InputError

MB = 1_000_000
MAX_CELL = 2_000_000
MAX_ROW = 8_000_000
MAX_COLUMNS = 1_000

_BLOCK = 65_536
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
        # Letter statistics misjudge short Dutch text, so they get one byte to look at: what decodes, wins.
        match = from_bytes(
            _telling_block(stream),
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            steps=1,
            chunk_size=1,
            threshold=math.inf,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise InputError(f"{source.name} is not UTF-8, UTF-16 or Windows-1252 text.", _SAVE_AS_UTF8)
        stream.seek(0)
        text = io.TextIOWrapper(stream, match.encoding.replace("utf_8", "utf_8_sig"), newline="")
        try:
            yield text
        except UnicodeError as error:
            raise InputError(f"{source.name} mixes text encodings or is damaged.", _SAVE_AS_UTF8) from error
        finally:
            if not stream.closed:
                text.detach()


def _telling_block(stream: BinaryIO) -> bytes:
    """The first block that is not plain ASCII, so that a file of any size is judged in fixed memory."""
    while (block := stream.read(_BLOCK)) and block.isascii():
        pass
    # Two ASCII bytes end a character in all three encodings.
    while not block[-2:].isascii() and len(block) < 2 * _BLOCK and (more := stream.read(2)):
        block += more
    return block
