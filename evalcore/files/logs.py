"""Exports of the three log tables, as rows for the local server."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, get_args
from zoneinfo import ZoneInfo, available_timezones

from evalcore.errors import InputError
from evalcore.files.escaping import unguard
from evalcore.files.headers import Vocabulary, plain
from evalcore.files.json_reader import parse_json
from evalcore.files.source import MB, CellError, Number, Source, quoted
from evalcore.files.table import Table
from evalcore.files.times import DateOrder, date_order, timestamp
from evalcore.files.values import FALSE, MISSING, NULLS, TRUE, amount, boolean, identifier, tidy
from evalcore.models.base import storable_json
from evalcore.models.log_fields import FIELDS, LogKind

LogRow = tuple[int, tuple[Any, ...]]

MAX_BYTES = 10_000 * MB
MAX_ROWS = 20_000_000

LOG_COLUMNS = {kind: tuple(field.name for field in FIELDS[kind]) for kind in get_args(LogKind)}
# Calls can be imported without their messages.
_NEEDED = {
    kind: [f.name for f in FIELDS[kind] if f.needed and (kind, f.name) != ("calls", "message_id")]
    for kind in LOG_COLUMNS
}
_SYNONYMS = {
    ("calls", "user_message"): "question",
    ("calls", "response_text"): "reply",
    ("calls", "latency_ms"): "latency",
    ("calls", "total_tokens"): "tokens",
    ("feedback", "auto_analysis"): "diagnosis",
    ("feedback", "person_id"): "rater rater_id voter_id user_id",
}
_VOCABULARIES = {
    kind: Vocabulary({column: _SYNONYMS.get((kind, column), "") for column in columns}, _NEEDED[kind])
    for kind, columns in LOG_COLUMNS.items()
}
_MAY_BE_EMPTY = ("user_message", "response_text", "text", "message_id", "rating")
_IDS = ("id", "message_id", "org_id", "conversation_id", "person_id")
_PROSE = ("user_message", "response_text", "system_prompt", "text", "comment", "auto_analysis")
# What stands for no value, in the columns where someone may really have written "null" or "NA".
_NOTHING: dict[str, Collection[str]] = {
    **dict.fromkeys(["user_message", "response_text", "text"], ("\\N",)),
    **dict.fromkeys(["id", "org_id", "person_name", "department"], NULLS),
}
_RATINGS = {
    spelling: rating
    for rating, spellings in {
        "negative": f"negative negatief thumbsdown down dislike bad -1 👎 {FALSE}",
        "positive": f"positive positief thumbsup up like good +1 👍 {TRUE}",
    }.items()
    for spelling in spellings.split()
}


@dataclass(frozen=True)
class LogRows:
    """Streams each row's number and its values in the order of `LOG_COLUMNS[kind]`."""

    rows: Iterator[LogRow]
    columns: list[str]
    """Those that the file has."""
    notices: list[str]

    def __iter__(self) -> Iterator[LogRow]:
        return self.rows


def read_logs(kind: LogKind, source: Source, *, zone: ZoneInfo, dates: DateOrder | None = None) -> LogRows:
    """A fault is raised when its row is reached, so load the rows in one transaction."""
    table = Table(source, _VOCABULARIES[kind], max_bytes=MAX_BYTES, max_rows=MAX_ROWS)
    positions = _positions(kind, table)
    return LogRows(
        _rows(kind, table, positions, zone, dates), list(positions), table.left_out(positions.values())
    )


def _rows(
    kind: LogKind, table: Table, positions: dict[str, int], zone: ZoneInfo, dates: DateOrder | None
) -> Iterator[LogRow]:
    time_column = positions["created_at"]
    # Looking for the order can take a pass over the whole file, so it waits until a date needs it.
    order = cache(lambda: dates or date_order(cells[time_column] or "" for _, cells in table.rows()))
    ratings: set[str] = set()
    readers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(_IDS, identifier),
        **dict.fromkeys(_PROSE, lambda cell: getattr(cell, "shown", None) or str(cell)),
        "created_at": partial(timestamp, zone=_stated_zone(table.headers[time_column]) or zone, order=order),
        "latency_ms": partial(amount, decimal=table.decimal),
        "total_tokens": amount,
        "from_self": boolean,
        "rating": partial(_rating, seen=ratings),
        "retrieved": _json_text,
    }
    plan = [
        (
            slot,
            positions[column],
            _NOTHING.get(column, MISSING),
            readers.get(column, tidy),
            column in _NEEDED[kind] and column not in _MAY_BE_EMPTY,
        )
        for slot, column in enumerate(LOG_COLUMNS[kind])
        if column in positions
    ]
    # Only evalcore's own exports put an apostrophe before a formula; in Supabase's it is the user's.
    guarded = table.spreadsheet and _is_own_export(table)
    for number, cells in table.rows():
        values: list[Any] = [None] * len(LOG_COLUMNS[kind])
        try:
            for slot, position, nothing, read, needed in plan:
                if (cell := cells[position]) and cell.strip() not in nothing:
                    values[slot] = read(unguard(cell) if guarded and not isinstance(cell, Number) else cell)
                if needed and values[slot] is None:
                    raise CellError("the cell is empty.", "Fill it in or remove the row.")
        except CellError as error:
            raise error.at(table.name, number, table.headers[position]) from error
        yield number, tuple(values)
    if ratings == {"1"}:
        raise InputError(
            f"Every rating in {table.name} is 1, which could be a thumbs-up or one star.",
            "Write negative or positive.",
        )


def _positions(kind: LogKind, table: Table) -> dict[str, int]:
    found = {other: vocabulary.match(table.headers) for other, vocabulary in _VOCABULARIES.items()}
    fitting = [other for other in found if set(_NEEDED[other]) <= set(found[other])]
    # evalcore's export of feedback has a question and a reply too.
    if "feedback" in fitting and "calls" in fitting and _is_own_export(table):
        fitting.remove("calls")
    if fitting and kind not in fitting:
        raise InputError(f"{table.name} holds {fitting[0]}, not {kind}.", f"Import it as {fitting[0]}.")
    if missing := [column for column in _NEEDED[kind] if column not in found[kind]]:
        raise InputError(
            f"{table.name} has no column {', '.join(missing)}.",
            f"A file of {kind} needs a header row with at least {', '.join(_NEEDED[kind])}.",
        )
    positions, names = table.match(), list(map(plain, table.headers))
    # In evalcore's export, `person_id` is who asked and `rater` who rated.
    if kind == "feedback" and "rater" in names:
        positions["person_id"] = names.index("rater")
    elif kind == "feedback" and _is_own_export(table) and "callid" in names:
        positions.pop("person_id", None)
    return positions


def _is_own_export(table: Table) -> bool:
    return {"question", "reply"} <= set(map(plain, table.headers))


def _stated_zone(header: str) -> ZoneInfo | None:
    """The zone in a header such as `created_at (Europe/Amsterdam)`, which an exported workbook has."""
    note = header.partition("(")[2].rstrip(")").lower()
    return (
        next((ZoneInfo(key) for key in available_timezones() if key.lower() == note), None) if note else None
    )


def _rating(text: str, seen: set[str]) -> str:
    spelling = re.sub(r"[\s_]|(?<=\w)-|\.0$", "", text.lower())
    if spelling not in _RATINGS:
        raise CellError(f"{quoted(text)} is not a rating that evalcore knows.", "Write negative or positive.")
    seen.add(spelling)
    if {"0", "-1"} <= seen:
        raise CellError(
            "the file has both 0 and -1, so 0 may not mean negative.", "Write negative or positive."
        )
    return _RATINGS[spelling]


def _json_text(text: str) -> str:
    value = parse_json(text)
    if "\\u" not in text:
        return text
    # An escape can hide a character that jsonb refuses.
    return storable_json(json.dumps(value, ensure_ascii=False, default=float))
