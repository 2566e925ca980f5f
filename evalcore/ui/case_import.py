"""Importing cases from a file, with a preview and a choice of columns."""

import streamlit as st

from evalcore import wording
from evalcore.files.cases import MAX_BYTES, MAX_ROWS, preview_cases
from evalcore.files.source import MB, Upload
from evalcore.ui import html, url
from evalcore.ui.session import App, attempt, done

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
        if st.session_state.get("preview", [None])[0] != file.file_id:
            with st.spinner("Reading the file…"):
                st.session_state["preview"] = (file.file_id, preview_cases(upload))
        preview = st.session_state["preview"][1]
        html.show("table", preview.headers, preview.rows[:5])
        for notice in preview.notices:
            html.notice("note", notice)

        columns: dict[str, str | None] = {}
        matched = preview.columns["inbound_text"] or preview.columns["messages"]
        with st.expander("Which column is what", expanded=not matched), st.container(horizontal=True):
            for field, label in _FIELDS.items():
                options = [None, *dict.fromkeys(preview.headers)]
                header = st.selectbox(
                    label,
                    options,
                    options.index(preview.columns[field]),
                    lambda header: "Not in the file" if header is None else header,
                    key=f"column_{file.file_id}_{field}",
                    width=250,
                )
                if header != preview.columns[field]:
                    columns[field] = header
        found = [
            f"{_FIELDS[f].lower()} from “{h}”"
            for f, h in (preview.columns | columns).items()
            if h and f in _FIELDS
        ]
        html.show(
            "quiet", f"Reads {', '.join(found)}." if found else "Pick the column that holds the questions."
        )
        name = st.text_input("Add them to a suite (optional)", suite or "").strip() or None

        if st.button(f"Import {wording.counted(preview.row_count, 'row')}", type="primary"):
            with st.spinner("Importing…"):
                saved = app.work.import_cases(upload, suite=name, columns=columns)
            url.put(suite=name, q=None, page=None, open=None)
            done(str(saved))
