"""The one export dialog behind every page's button."""

import secrets
import shlex
import threading
from collections.abc import Mapping
from typing import cast

import streamlit as st
from streamlit import runtime

from evalcore.display import wording
from evalcore.files.writer import Format
from evalcore.models.selection import Selection, Subject
from evalcore.models.window import Window
from evalcore.ui import access, html, url
from evalcore.ui.session import App, attempt

# A download is held in memory, and a workbook is slow to make.
MOST_ROWS: dict[Format, int] = {"csv": 50_000, "xlsx": 20_000, "jsonl": 50_000}
_ADDRESS_SECONDS = 10

Offer = tuple[Subject, Selection]
_FORMATS: dict[Format, str] = {"csv": "CSV", "xlsx": "Excel workbook", "jsonl": "JSONL"}
_EXCELS = {"english": "English Excel (commas)", "dutch": "Dutch Excel (semicolons)"}


def export_button(app: App, offers: Mapping[str, Offer], *, report: Window | None = None) -> None:
    """`offers` are what can be exported here, by label. With `report`, that window's report is offered too."""
    if st.button("Export", icon=":material/download:"):
        st.session_state.pop("exported", None)
        _dialog(app, offers, report)


@st.dialog("Export", width="medium")
def _dialog(app: App, offers: Mapping[str, Offer], report: Window | None) -> None:
    labels = [*offers, *(["A report to send round"] if report else [])]
    label = st.radio("What", labels, horizontal=True)
    with attempt():
        _rows(app, *offers[label]) if label in offers else _report(app, cast(Window, report))


def _rows(app: App, subject: Subject, selection: Selection) -> None:
    format = st.radio("Format", list(_FORMATS), format_func=_FORMATS.__getitem__, horizontal=True)
    dutch = (url.preference("excel") or st.context.locale or "").startswith(("dutch", "nl"))
    if format == "csv":
        choice = st.radio(
            "Opens in",
            list(_EXCELS),
            int(dutch),
            _EXCELS.__getitem__,
            key="excel",
            horizontal=True,
            on_change=lambda: url.prefer("excel", st.session_state["excel"]),
        )
        dutch = choice == "dutch"
        url.write_cookies()
    wider = "" if selection.ids is None else ", and gives all that match the filters, not only these"
    st.caption(f"A download holds at most {MOST_ROWS[format]:,} rows. This command takes more{wider}:")
    st.code(_command(app, subject, format, selection, dutch), language=None, wrap_lines=True)

    recipe = (subject, selection, format, dutch)
    if st.session_state.get("exported", [None])[0] != recipe:
        with st.spinner("Making the file…"):
            made = app.work.export_bytes(
                subject, format, selection, excel="dutch" if dutch else "english", most_rows=MOST_ROWS[format]
            )
        st.session_state["exported"] = (recipe, *made, _file_name(app, subject, format))
    _, content, written, name = st.session_state["exported"]
    for notice in written.notices:
        html.notice("warning", notice)
    _download(f"Download {wording.counted(written.rows, 'row')}", content, name)


def _report(app: App, window: Window) -> None:
    from evalcore.exports.report import report_html

    st.caption("One HTML file with the figures and charts of this window, and none of what people wrote.")
    _download(
        "Download the report", report_html(app.work, window).encode(), _file_name(app, "report", "html")
    )


def _download(label: str, content: bytes, name: str) -> None:
    """The file gets an address only at the click, and loses it soon after: that address has no sign-in check."""
    sign_in = access.sign_in_id()

    def serve() -> bytes:
        if access.has_ended(sign_in):
            raise PermissionError("The visitor has signed out.")
        timer = threading.Timer(_ADDRESS_SECONDS, _drop_addresses)
        timer.daemon = True
        timer.start()
        return content

    st.download_button(label, serve, name, type="primary", icon=":material/download:", on_click="ignore")


def _drop_addresses() -> None:
    """Streamlit tidies up only when a page runs, and spares a download the first time."""
    for _ in range(2):
        runtime.get_instance().media_file_mgr.remove_orphaned_files()


def _file_name(app: App, subject: str, extension: str) -> str:
    # A download's address follows from its content and its name, so the name is not guessable.
    source = "demo-" if app.work.source == "demo" else ""
    return f"evalcore-{source}{subject}-{app.work.today()}-{secrets.token_hex(8)}.{extension}"


def _command(app: App, subject: Subject, format: Format, chosen: Selection, dutch: bool) -> str:
    options = {
        "from": chosen.window and str(chosen.window.first),
        "to": chosen.window and str(chosen.window.last),
        "text": chosen.text,
        "in": chosen.text and subject == "calls" and chosen.place,
        "intent": chosen.intent,
        "suite": chosen.suite,
        "run": chosen.run,
        "base": chosen.base,
        "excel": format == "csv" and dutch and "dutch",
    }
    words = [
        "evalcore",
        "export",
        subject,
        f"{subject}.{format}",
        *(["--negative"] if chosen.only_negative else []),
    ]
    words += [f"--{name}={value}" for name, value in options.items() if value]
    organisation = f"EVALCORE_ORG_ID={shlex.quote(org)} " if (org := app.work.store.org) else ""
    return organisation + shlex.join(words)
