"""Rows of JSON and JSONL files, and JSON inside a cell."""

import json
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from evalcore.errors import InputError
from evalcore.files.headers import Vocabulary
from evalcore.files.source import (
    MAX_COLUMNS,
    MAX_ROW,
    MB,
    CellError,
    Number,
    Row,
    Source,
    check_size,
    open_text,
    row_too_long,
)
from evalcore.models.base import storable

MAX_NESTING = 64
# Unlike JSONL, a JSON file has to be held whole.
MAX_JSON_BYTES = 50 * MB


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number")


# As a Decimal, 1.50 stays 1.50.
_CELL = json.JSONDecoder(parse_float=Decimal, parse_constant=_refuse)
# Python writes NaN for a value that is missing.
_ROWS = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None)


def parse_json(text: str, decoder: json.JSONDecoder = _CELL) -> Any:
    try:
        value = decoder.decode(text)
        if text.count("[") + text.count("{") <= MAX_NESTING or _depth(value) <= MAX_NESTING:
            return value
    except RecursionError:
        pass
    except (ValueError, ArithmeticError) as error:
        raise CellError(f"this is not valid JSON ({error}).", "Correct it.") from error
    raise CellError(f"the JSON is nested deeper than the limit of {MAX_NESTING} levels.", "Flatten it.")


def _depth(value: Any) -> int:
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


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
            if count > max_rows or len(keys) > MAX_COLUMNS:
                break  # The table refuses it.
        self.headers = list(keys)

    def rows(self) -> Iterator[Row]:
        for number, record in self._records():
            yield number, [_cell(record[key]) if key in record else None for key in self.headers]

    def _records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, value in self._lines() if self._whole is None else enumerate(self._whole, 1):
            if not isinstance(value, dict | str):
                raise CellError(
                    "this is neither an object nor a text.", 'Write each row as {"header": "value"}.'
                ).at(self._source.name, number)
            yield number, value if isinstance(value, dict) else {"text": value}

    def _lines(self) -> Iterator[tuple[int, Any]]:
        with open_text(self._source) as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_ROW + 1), ""), 1):
                try:
                    if len(line) > MAX_ROW:
                        raise row_too_long()
                    if not line.isspace():
                        yield number, parse_json(line.strip(), _ROWS)
                except CellError as error:
                    raise error.at(self._source.name, number) from error

    def _document(self, vocabulary: Vocabulary) -> list[Any]:
        check_size(self._source, MAX_JSON_BYTES)
        with open_text(self._source) as text:
            try:
                document = parse_json(text.read(), _ROWS)
            except CellError as error:
                raise InputError(
                    f"{self._source.name}: {error.cause}",
                    f"{error.remedy} A file with one object a line needs a name that ends in .jsonl.",
                ) from error
        if isinstance(document, dict):
            # {"cases": [...]} and {"questions": ["…"]} wrap the rows, whereas {"messages": [...]} is one.
            lists = [value for value in document.values() if isinstance(value, list)]
            is_row = any(field in vocabulary.core for field in vocabulary.match(list(document)))
            only_texts = len(document) == len(lists) == 1 and all(isinstance(item, str) for item in lists[0])
            if only_texts or (len(lists) == 1 and not is_row):
                return lists[0]
        return document if isinstance(document, list) else [document]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, Decimal):
        return Number(value)
    return "" if value is None else storable(json.dumps(value, ensure_ascii=False, default=float))
