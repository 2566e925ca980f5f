"""Rows of JSON and JSONL files, and JSON inside a cell."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from evalcore.errors import InputError
from evalcore.files.headers import Vocabulary
from evalcore.files.source import (
    MAX_CELL,
    MAX_COLUMNS,
    MAX_ROW,
    MB,
    CellError,
    Number,
    Row,
    Source,
    check_size,
    open_text,
    too_long,
    too_wide,
)
from evalcore.models.base import storable

MAX_NESTING = 64
MAX_MARKS = 2_000_000
# Unlike JSONL, a JSON file has to be held whole.
MAX_JSON_BYTES = 50 * MB

_BARE = "text"
_TOO_DEEP = (f"the JSON is nested deeper than the limit of {MAX_NESTING} levels.", "Flatten it.")


class _Decimal(float):
    """Remembers its spelling, so that 1.50 stays 1.50."""

    __slots__ = ("spelling",)

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number")


_decode = json.JSONDecoder(parse_float=_Decimal, parse_constant=_refuse).decode
# Python writes NaN for a value that is missing.
_decode_rows = json.JSONDecoder(parse_float=_Decimal, parse_constant=lambda _: None).decode


def parse_json(text: str, decode: Callable[[str], Any] = _decode) -> Any:
    brackets = text.count("[") + text.count("{")
    if brackets + text.count(",") > MAX_MARKS:
        raise CellError(
            f"the JSON has more than the limit of {MAX_MARKS:,} brackets and commas.",
            "Split it or use JSONL.",
        )
    try:
        value = decode(text)
    except RecursionError:
        raise CellError(*_TOO_DEEP) from None
    except ValueError as error:
        raise CellError(f"this is not valid JSON ({error}).", "Correct it.") from error
    if brackets > MAX_NESTING and _too_deep(value):
        raise CellError(*_TOO_DEEP)
    return value


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, list | dict)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, list | dict)
        ]
    return bool(level)


class JsonFile:
    """Objects as rows, under every key that any of them has. A bare string is a row of one cell."""

    def __init__(self, source: Source, vocabulary: Vocabulary, max_rows: int) -> None:
        self._source = source
        with open_text(source) as text:
            is_list = text.read(200).lstrip().startswith("[")
        self._whole = self._document(vocabulary) if is_list or source.name.lower().endswith(".json") else None
        keys: dict[str, Any] = {}
        for count, (_, record) in enumerate(self._records()):
            keys.update(record)
            if len(keys) > MAX_COLUMNS:
                raise too_wide(source.name)
            if count > max_rows:
                break  # The table refuses it.
        self.headers = list(keys)

    def rows(self) -> Iterator[Row]:
        for number, record in self._records():
            cells = [_cell(record[key]) if key in record else None for key in self.headers]
            for key, cell in zip(self.headers, cells, strict=True):
                if cell and len(cell) > MAX_CELL:
                    raise too_long("value", MAX_CELL).at(self._source.name, number, key)
            yield number, cells

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, value in self._lines() if self._whole is None else enumerate(self._whole, 1):
            if not isinstance(value, dict | str):
                raise CellError(
                    "this is neither an object nor a text.", 'Write each row as {"header": "value"}.'
                ).at(self._source.name, number)
            yield number, value if isinstance(value, dict) else {_BARE: value}

    def _lines(self) -> Iterator[tuple[int, Any]]:
        with open_text(self._source) as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_ROW + 1), ""), 1):
                try:
                    if len(line) > MAX_ROW:
                        raise too_long("row", MAX_ROW)
                    if not line.isspace():
                        yield number, parse_json(line.strip(), _decode_rows)
                except CellError as error:
                    raise error.at(self._source.name, number) from error

    def _document(self, vocabulary: Vocabulary) -> list[Any]:
        check_size(self._source, MAX_JSON_BYTES)
        with open_text(self._source) as text:
            try:
                document = parse_json(text.read(), _decode_rows)
            except CellError as error:
                raise InputError(
                    f"{self._source.name}: {error.cause}",
                    f"{error.remedy} A file with one object a line needs a name that ends in .jsonl.",
                ) from error
        if isinstance(document, dict):
            # {"cases": [...]} wraps the rows, whereas {"messages": [...]} is one.
            lists = [value for value in document.values() if isinstance(value, list)]
            is_row = any(field in vocabulary.core for field in vocabulary.match(list(document)))
            if len(lists) == 1 and (not is_row or _all_text(lists[0], document)):
                return lists[0]
        return document if isinstance(document, list) else [document]


def _all_text(values: list[Any], document: dict[str, Any]) -> bool:
    return len(document) == 1 and all(isinstance(value, str) for value in values)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, _Decimal):
        return Number(value.spelling)
    return "" if value is None else storable(json.dumps(value, ensure_ascii=False))
