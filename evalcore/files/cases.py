"""Test cases as rows of a file, out and back in."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from evalcore.display.wording import name_for
from evalcore.errors import InputError
from evalcore.files.chat import last_question, read_messages
from evalcore.files.columns import Column
from evalcore.files.escaping import FORMULA_ERRORS, unguard
from evalcore.files.headers import Vocabulary
from evalcore.files.json_reader import parse_json
from evalcore.files.source import MB, CellError, ChoiceError, ErrorValue, Formatted, Row, Source, quoted
from evalcore.files.table import Table
from evalcore.files.values import identifier, tidy
from evalcore.models.base import Model, storable
from evalcore.models.cases import MAX_SUITE_NAME, Case, CaseDraft, Checks

# A file is saved in one request, which has 8 s.
MAX_BYTES = 30 * MB
MAX_ROWS = 10_000
PREVIEW_ROWS = 10

CASE_COLUMNS = (
    *map(Column, ["id", "name", "inbound_text"]),
    Column("conversation_history", "json"),
    *map(Column, ["person_name", "person_id", "department", "org_id", "source_log_id", "suites"]),
    *map(Column, Checks.model_fields),
    Column("reference"),
    Column("last_run_at", "time"),
    Column("last_run_response"),
    Column("last_run_latency_ms", "integer"),
    Column("last_run_tokens", "integer"),
    Column("last_run_call_log_id"),
    # A `name` that still equals this was not typed by anyone, so it follows an edited question.
    Column("default_name"),
)

_SYNONYMS = {
    "inbound_text": "question questions vraag vragen test_question test_questions testvraag testvragen "
    "user_message prompt input query message bericht invoer text tekst",
    "name": "naam title titel case test_case case_name testnaam",
    "conversation_history": "history geschiedenis gespreksgeschiedenis historie",
    "messages": "berichten",
    "person_name": "person persoon persoonsnaam employee medewerker",
    "person_id": "persoon_id",
    "department": "afdeling",
    "suites": "suite testset",
    "must_contain": "moet_bevatten",
    "must_not_contain": "mag_niet_bevatten",
    "expected_intent": "verwachte_intent verwachte_intentie",
    "expected_document": "verwacht_document",
    "checks": "",
    "id": "case_id",
    "org_id": "organisation_id organization_id organisatie_id",
    "source_log_id": "",
}
# What a column can be read as, in the order in which to offer it.
CASE_FIELDS = tuple(_SYNONYMS)
_VOCABULARY = Vocabulary(_SYNONYMS, core=["inbound_text", "messages"])
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Preview(Model):
    headers: list[str]
    rows: list[list[str]]
    row_count: int
    # Every field of CASE_FIELDS, with the header that was matched to it.
    columns: dict[str, str | None]
    doubtful_heading: str | None


@dataclass(frozen=True)
class CaseRows:
    by_number: dict[int, CaseDraft]
    notices: list[str]

    def __iter__(self) -> Iterator[CaseDraft]:
        return iter(self.by_number.values())


def case_row(case: Case) -> list[Any]:
    """The values for `CASE_COLUMNS`."""
    values = case.model_dump(mode="json")
    values |= values["checks"] | {"default_name": name_for(case.inbound_text)}
    for field in ("suites", "must_contain", "must_not_contain"):
        values[field] = _list_as_text(values[field])
    return [values[column.name] for column in CASE_COLUMNS]


def preview_cases(source: Source, *, header: bool | None = None) -> Preview:
    table, rows = _load(source, header)
    matched = _matched(table, rows)
    return Preview(
        headers=table.headers,
        rows=[
            [str(getattr(cell, "shown", None) or cell or "") for cell in cells]
            for _, cells in islice(rows, PREVIEW_ROWS)
        ],
        row_count=len(rows),
        columns={field: table.headers[matched[field]] if field in matched else None for field in CASE_FIELDS},
        doubtful_heading=table.doubtful_heading,
    )


def read_cases(
    source: Source, columns: Mapping[str, str | None] | None = None, *, header: bool | None = None
) -> CaseRows:
    """Read every case or none. `columns` overrides the match of the fields it names; None leaves one out.

    Only what the file has is set on a draft, and on its `checks`.
    """
    table, rows = _load(source, header)
    if table.doubtful_heading:
        raise ChoiceError(
            f"{table.name} starts with {quoted(table.doubtful_heading)}, which could be a header or a question.",
            "Choose which it is.",
            "header",
        )
    positions = _picked(table, _matched(table, rows), columns or {})
    defaults = [
        at for at, header in enumerate(table.headers) if header == "default_name" and "name" in positions
    ]
    drafts = {}
    first_rows: dict[str, int] = {}
    for number, cells in rows:
        draft = _draft(table, positions, number, cells)
        if any(cells[at] and cells[at] == cells[positions["name"]] for at in defaults):
            draft = draft.model_copy(update={"name": name_for(draft.inbound_text)})
        if draft.id and first_rows.setdefault(draft.id, number) != number:
            raise CellError(
                f"row {first_rows[draft.id]} has the id {quoted(draft.id)} too.",
                "Empty the id of a copied row to make it a new case.",
            ).at(table.name, number, table.headers[positions["id"]])
        drafts[number] = draft
    return CaseRows(drafts, table.left_out([*positions.values(), *defaults]))


def _load(source: Source, header: bool | None) -> tuple[Table, list[Row]]:
    table = Table(source, _VOCABULARY, max_bytes=MAX_BYTES, max_rows=MAX_ROWS, header=header)
    rows = list(table.rows())
    if not rows:
        raise InputError(f"{table.name} has a header but no cases.", "Add a row with a question.")
    return table, rows


def _matched(table: Table, rows: list[Row]) -> dict[str, int]:
    if matched := table.match():
        if "id" in matched and not _are_case_ids(table, [cells[matched["id"]] for _, cells in rows]):
            del matched["id"]
        return matched
    used = {position for _, cells in rows for position, cell in enumerate(cells) if cell}
    return {"inbound_text": used.pop()} if len(used) == 1 else {}


def _are_case_ids(table: Table, ids: list[str | None]) -> bool:
    """Anyone numbers their rows 1, 2, 3. Only an export's columns, or a uuid, show that an id is a case's."""
    own = [header for header in table.headers if header == "source_log_id" or header.startswith("last_run_")]
    return bool(own) or any(_UUID.fullmatch(id.strip()) for id in ids if id)


def _picked(table: Table, matched: dict[str, int], columns: Mapping[str, str | None]) -> dict[str, int]:
    headers = ", ".join(map(quoted, table.headers[:30]))
    picked = {}
    for field, header in columns.items():
        if field not in CASE_FIELDS:
            raise InputError(
                f"A case has no field {quoted(field)}.", f"Choose from {', '.join(CASE_FIELDS)}."
            )
        if header is None:
            continue
        found = [
            at for at, other in enumerate(table.headers) if other.casefold() == header.strip().casefold()
        ]
        if len(found) != 1:
            raise InputError(
                f"{table.name} has {len(found) or 'no'} columns called {quoted(header)}.",
                f"It has {headers}.",
            )
        picked[field] = found[0]
    kept = {field: at for field, at in matched.items() if field not in columns and at not in picked.values()}
    if not (kept | picked).keys() & _VOCABULARY.core:
        raise ChoiceError(
            f"{table.name} has no column of questions among {headers}.",
            "Call that column 'question' or 'vraag', or pick it.",
            "columns",
        )
    return kept | picked


def _draft(table: Table, positions: dict[str, int], number: int, cells: list[str | None]) -> CaseDraft:
    # A typed value is tidied, but an exported case must come back exactly.
    exact = "id" in positions and bool(cells[positions["id"]])
    values: dict[str, Any] = {}
    try:
        for field, position in positions.items():
            if (cell := cells[position]) is not None:
                numeric_id = field.endswith("id") and isinstance(cell, Formatted)
                text = cell if numeric_id else _shown_text(cell, table.spreadsheet)
                values[field] = _READERS.get(field, _optional)(text if exact else tidy(text))
        conversation = values.pop("messages", None)
        if conversation and not values.get("inbound_text"):
            values["inbound_text"], values["conversation_history"] = conversation
        if not values.get("inbound_text", "").strip():
            position = positions.get("inbound_text", positions.get("messages", 0))
            raise CellError("the question is empty.", "Fill it in or remove the row.")
    except CellError as error:
        raise error.at(table.name, number, table.headers[position]) from error
    checks = values.pop("checks", {}) | {key: values.pop(key) for key in Checks.model_fields if key in values}
    return CaseDraft(**values, **({"checks": Checks(**checks)} if checks else {}))


def _shown_text(cell: str, spreadsheet: bool) -> str:
    if isinstance(cell, ErrorValue) or (spreadsheet and cell in FORMULA_ERRORS):
        raise CellError(
            f"the spreadsheet shows the error {cell} in place of the text.",
            "Type it again, starting with an apostrophe.",
        )
    if isinstance(cell, Formatted):
        if cell.shown is None:
            raise CellError(
                f"the cell holds the date or number {cell}, and Excel shows it in a form of its own.",
                "Type it again, starting with an apostrophe.",
            )
        return cell.shown
    return unguard(cell) if spreadsheet else str(cell)


def _optional(text: str) -> str | None:
    return text or None


def _list_as_text(items: list[str]) -> str:
    """One item a line, which is easy to edit in a cell; JSON for items that lines cannot hold."""
    lines = "\n".join(items)
    return lines if _read_list(lines) == items else to_json(items).decode()


def _read_list(text: str) -> list[str]:
    if text.lstrip().startswith("["):
        with suppress(CellError):  # Such as "[draft] policy".
            items = parse_json(text)
            if all(isinstance(item, str | int | Decimal) for item in items):
                return [storable(str(item)) for item in items]
    return [line.strip() for line in text.splitlines() if line.strip()]


def _read_suites(text: str) -> list[str]:
    names = _read_list(text)
    if not all(0 < len(name.strip()) <= MAX_SUITE_NAME for name in names):
        raise CellError("a suite's name is empty or too long.", f"Use 1 to {MAX_SUITE_NAME} characters.")
    return names


def _read_checks(text: str) -> dict[str, Any]:
    try:
        checks = Checks.model_validate(parse_json(text or "{}"), extra="forbid")
    except ValidationError as error:
        raise CellError(
            "these are not checks.", f"Write a JSON object with any of {', '.join(Checks.model_fields)}."
        ) from error
    return checks.model_dump(exclude_unset=True)


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["inbound_text", "name", "person_name"], str),
    **dict.fromkeys(["id", "person_id", "org_id", "source_log_id"], identifier),
    **dict.fromkeys(["must_contain", "must_not_contain"], _read_list),
    "suites": _read_suites,
    "conversation_history": read_messages,
    "messages": lambda text: last_question(text) if text else None,
    "checks": _read_checks,
}
