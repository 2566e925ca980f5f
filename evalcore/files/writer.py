"""The one writer behind every export."""

import codecs
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal
from zoneinfo import ZoneInfo

from pydantic_core import to_json

from evalcore.errors import InputError
from evalcore.files.columns import Column, Kind, Pages, Written
from evalcore.files.escaping import guard

Format = Literal["csv", "xlsx", "jsonl"]
Excel = Literal["english", "dutch"]

_FORMATS: dict[str, Format] = {".csv": "csv", ".xlsx": "xlsx", ".jsonl": "jsonl"}


def write(
    stream: BinaryIO,
    format: Format,
    columns: Sequence[Column],
    pages: Pages,
    *,
    zone: ZoneInfo,
    excel: Excel = "english",
) -> Written:
    """Write pages of rows, holding one page at a time.

    Values are as JSON decodes them: a time is ISO 8601 text with an offset, and None is empty.
    """
    if format == "xlsx":
        from evalcore.files.xlsx_writer import write_xlsx

        return write_xlsx(stream, columns, pages, zone)
    if format == "csv":
        return _write_csv(stream, columns, pages, excel)
    return _write_jsonl(stream, columns, pages)


def save(
    path: Path, columns: Sequence[Column], pages: Pages, *, zone: ZoneInfo, excel: Excel = "english"
) -> Written:
    """Write the format that `path` names. On any failure `path` stays as it was."""
    if not (format := _FORMATS.get(path.suffix.lower())):
        raise InputError(
            f"The name {path.name} does not say which format to write.", "End it in .csv, .xlsx or .jsonl."
        )
    with replacing(path) as stream:
        return write(stream, format, columns, pages, zone=zone, excel=excel)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` once it has been written whole."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder or a device.", "Name a file.")
    partial = target.with_name(f".evalcore-{secrets.token_hex(6)}.partial")
    try:
        stream = partial.open("xb")
        try:
            with stream:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield stream
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror or error}.",
            "Choose an existing folder that you may write to and that has room, "
            "and close the file if Excel has it open.",
        ) from error


def _write_jsonl(stream: BinaryIO, columns: Sequence[Column], pages: Pages) -> Written:
    names = [column.name for column in columns]
    rows = 0
    for page in pages:
        stream.writelines(to_json(dict(zip(names, row, strict=True))) + b"\n" for row in page)
        rows += len(page)
    return Written(rows=rows)


def _write_csv(stream: BinaryIO, columns: Sequence[Column], pages: Pages, excel: Excel) -> Written:
    # Joining strings takes a quarter of the time of csv.writer, which visits every character.
    separator, decimal = (";", ",") if excel == "dutch" else (",", ".")
    spellings: dict[Kind, Callable[[Any], str]] = {
        "text": _csv_text,
        "integer": str,
        "number": lambda value: str(value).replace(".", decimal),
        "boolean": lambda value: "true" if value else "false",
        "time": str,
        "json": lambda value: _csv_text(to_json(value).decode()),
    }
    spell = [spellings[column.kind] for column in columns]
    header = separator.join(_csv_text(column.name) for column in columns)
    # Without the byte order mark Excel reads the file as Windows-1252.
    stream.write(codecs.BOM_UTF8 + f"{header}\r\n".encode())
    rows = 0
    for page in pages:
        for row in page:
            cells = ["" if value is None else to(value) for to, value in zip(spell, row, strict=True)]
            stream.write(f"{separator.join(cells)}\r\n".encode())
        rows += len(page)
    return Written(rows=rows)


def _csv_text(value: object) -> str:
    text = guard(str(value))
    if '"' in text:
        return '"' + text.replace('"', '""') + '"'
    # Any separator is quoted, since LibreOffice splits on all three at once.
    if "," in text or ";" in text or "\t" in text or "\n" in text or "\r" in text:
        return f'"{text}"'
    return text
