"""Importing cases from a file, with a choice of columns and a preview of what changes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import streamlit as st

from evalcore.display import wording
from evalcore.files.cases import MAX_BYTES, MAX_ROWS, Preview, preview_cases, read_cases
from evalcore.files.source import MB, Upload
from evalcore.models.cases import Case, CaseChange, NewCase
from evalcore.ui import html, url
from evalcore.ui.session import App, attempt, done

_T = TypeVar("_T")

_CHANGES_SHOWN = 200
_FIELDS = {
    "inbound_text": "Question",
    "name": "Name",
    "conversation_history": "History (JSON)",
    "messages": "Whole conversation (OpenAI messages)",
    "person_name": "Person",
    "department": "Department",
    "suites": "Suites",
    "id": "Id of the case to update",
    "must_contain": "Must contain",
    "must_not_contain": "Must not contain",
    "expected_intent": "Expected intent",
    "expected_document": "Expected document",
    "person_id": "Person's id",
    "org_id": "Organisation",
    "source_log_id": "Call",
}


@st.dialog("Import test cases", width="large")
def import_cases(app: App, suite: str | None) -> None:
    file = st.file_uploader(
        f"CSV, XLSX, JSON or JSONL, with at most {MAX_ROWS:,} rows. One column of questions is enough.",
        max_upload_size=MAX_BYTES // MB,
    )
    if file is None:
        return
    upload = Upload(file.name, file)
    with attempt():
        preview = _read_once("preview", file.file_id, lambda: preview_cases(upload))
        html.show("table", preview.headers, preview.rows[:5])
        header = None
        if preview.doubtful_heading:
            answer = st.radio(
                "What is the first row?", ["A header", "A question"], None, key=f"first_{file.file_id}"
            )
            if answer is None:
                return
            header = answer == "A header"
            preview = _read_once(
                "answered", (file.file_id, header), lambda: preview_cases(upload, header=header)
            )
        picked = _pick_columns(preview, f"{file.file_id}_{header}")
        rows = _read_once(
            "rows", (file.file_id, header, picked), lambda: read_cases(upload, picked, header=header)
        )
        for notice in rows.notices:
            html.notice("note", notice)

        # An export says itself which suites its cases are in, and the open suite must not overrule that.
        is_export = all((preview.columns | picked)[field] for field in ("id", "suites"))
        name = (
            st.text_input("Add them to a suite (optional)", "" if is_export else suite or "").strip() or None
        )
        _show_plan(app.work.plan_import(rows, suite=name))
        if st.button(f"Import {wording.counted(preview.row_count, 'row')}", "import_cases", type="primary"):
            with st.spinner("Importing…"):
                saved = app.work.import_cases(upload, suite=name, columns=picked, header=header)
            still_used = any(suite in case.suites for case in saved.cases)
            url.put(suite=name or (suite if still_used else None), q=None, page=None, open=None)
            done(str(saved))


def _read_once(name: str, choices: object, read: Callable[[], _T]) -> _T:
    if st.session_state.get(f"import_{name}", [None])[0] != choices:
        with st.spinner("Reading the file…"):
            st.session_state[f"import_{name}"] = (choices, read())
    return cast(_T, st.session_state[f"import_{name}"][1])


def _pick_columns(preview: Preview, key: str) -> dict[str, str | None]:
    """Gives the fields for which another column is picked than the one that was matched."""
    picked = {}
    matched = preview.columns["inbound_text"] or preview.columns["messages"]
    options = list(dict.fromkeys(preview.headers))
    with st.expander("Which column is what", expanded=not matched), st.container(horizontal=True):
        for field, label in _FIELDS.items():
            # Only a box without a default can be cleared.
            st.session_state.setdefault(f"column_{key}_{field}", preview.columns[field])
            header = st.selectbox(
                label, options, None, key=f"column_{key}_{field}", placeholder="Not in the file", width=250
            )
            if header != preview.columns[field]:
                picked[field] = header
    if found := [
        f"{_FIELDS[f].lower()} from “{h}”"
        for f, h in (preview.columns | picked).items()
        if h and f in _FIELDS
    ]:
        html.show("quiet", f"Reads {', '.join(found)}.")
    return picked


def _show_plan(plan: list[tuple[Case | None, NewCase | CaseChange]]) -> None:
    changed = [
        (case, row.model_dump())
        for case, row in plan
        if case and isinstance(row, CaseChange) and not row.is_empty
    ]
    added = sum(case is None for case, _ in plan)
    html.show(
        "lead",
        f"This adds {wording.counted(added, 'case')}, changes {len(changed):,} "
        f"and leaves {len(plan) - added - len(changed):,} as they are.",
    )
    changes = [
        [case.name or case.inbound_text, _FIELDS[field], _as_text(was[field]), _as_text(value)]
        for case, row in changed[:_CHANGES_SHOWN]
        for was in [case.model_dump() | case.checks.model_dump()]
        for field, value in sorted((row | row.get("checks", {})).items())
        if field in _FIELDS
    ]
    if changes:
        with st.container(height=260 if len(changes) > 6 else "content", border=False):
            html.show("table", ["Case", "Field", "Now", "After the import"], changes)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        value = " · ".join(item["content"] if isinstance(item, dict) else item for item in value)
    return value or "(empty)"
