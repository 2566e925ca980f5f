"""Importing test cases from a file, whole or not at all."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from evalcore.errors import InputError
from evalcore.models.cases import Case, CaseChange, NewCase
from evalcore.scope import Scope
from evalcore.suites.cases import Saved, list_cases, save_cases
from evalcore.suites.drafts import plan_saving

if TYPE_CHECKING:
    from evalcore.files.cases import CaseRows
    from evalcore.files.source import Upload


def import_cases(
    scope: Scope,
    file: "Path | str | Upload",
    *,
    suite: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    header: bool | None = None,
) -> Saved:
    """`columns` picks the header for a field, where the automatic match is not right.

    `header` says whether the first row is one, where no header is recognised.
    """
    from evalcore.files.cases import read_cases

    rows = read_cases(Path(file) if isinstance(file, str) else file, columns, header=header)
    _refuse_other_organisations(scope, rows)
    return save_cases(scope, list(rows), suite=suite).model_copy(update={"notices": rows.notices})


def plan_import(
    scope: Scope, rows: "CaseRows", *, suite: str | None = None
) -> list[tuple[Case | None, NewCase | CaseChange]]:
    """For each row, the case that it would change, if any, and the new values. Nothing is saved."""
    _refuse_other_organisations(scope, rows)
    cases = {case.id: case for case in list_cases(scope)}
    planned = plan_saving(list(rows), list(cases.values()), suite, scope.store.org)
    return [(cases[row.id] if isinstance(row, CaseChange) else None, row) for row in planned]


def _refuse_other_organisations(scope: Scope, rows: "CaseRows") -> None:
    if not (org := scope.store.org):
        return
    ours = {None, *(case.id for case in list_cases(scope))}
    theirs = [
        str(number)
        for number, draft in rows.by_number.items()
        if (draft.org_id or org).lower() != org.lower()
        # An exported case that belongs to no organisation.
        or (draft.id not in ours and not draft.org_id and "org_id" in draft.model_fields_set)
    ]
    if theirs:
        more = f" and {len(theirs) - 20:,} more" if len(theirs) > 20 else ""
        raise InputError(
            f"The file has cases that are not this organisation's: row {', '.join(theirs[:20])}{more}.",
            "Remove those rows, or import the file with no organisation chosen.",
        )
