"""What is connected, what is missing, and bringing in your own logs."""

import streamlit as st

from evalcore.admin.imports import import_log_files, remove_logs
from evalcore.admin.setup import setup_sql
from evalcore.admin.sources import choose_source
from evalcore.display import wording
from evalcore.files.source import Upload
from evalcore.files.times import DateOrder
from evalcore.models.log_fields import LogKind
from evalcore.scope import Source
from evalcore.ui import controls, html, navigation, url
from evalcore.ui.session import App, attempt, done, forget_cached

_FILES: dict[LogKind, str] = {
    "calls": "Call logs (ai_call_logs)",
    "messages": "Messages (messages)",
    "feedback": "Feedback (ai_feedback)",
}
_DATES: dict[DateOrder | None, str] = {
    None: "Tell from the file",
    "day-first": "Day first: 31-12-2026",
    "month-first": "Month first: 12/31/2026",
}
_CONNECT = """\
SUPABASE_URL = "https://<project>.supabase.co"
SUPABASE_KEY = "sb_secret_…"
# Or, for any PostgreSQL:
# EVALCORE_DATABASE_URL = "postgresql://…"
EVALCORE_AGENT = "https://<your agent>/replay"
EVALCORE_AGENT_TOKEN = "…"
"""


def checkup(app: App) -> None:
    with st.spinner("Checking the database and the agent…"):
        findings = app.work.doctor().findings
    html.show("findings", findings)
    if app.work.source == "connected" and any(
        f.level == "problem" and f.subject in ("Set-up", "Mapping") for f in findings
    ):
        _set_up(app)
    work = app.work
    settings = {
        "Organisation": work.store.org,
        "Days in": str(work.zone),
        "History": f"The last {wording.counted(work.settings.history_limit, 'message')}",
        "Model": work.settings.model or "None: no text is sent to a model",
        "Embeddings": work.settings.embedding_model or "None: themes are found from the words alone",
    }
    html.show("facts", settings.items())


def source_switch(app: App) -> None:
    if app.work.source == "connected":
        return
    other: Source = "imported" if app.work.source == "demo" else "demo"
    if st.button("Open the demo" if other == "demo" else "Open my imported logs", disabled=app.locked):
        choose_source(app.work.settings, other)
        _start_afresh()
    if app.work.source == "imported" and st.button("Remove the imported logs", disabled=app.locked):
        _remove(app)


def own_data(app: App) -> None:
    if app.work.source == "connected":
        return
    with st.container():
        for notice in st.session_state.pop("left_out", []):
            html.notice("warning", notice, "The rest is imported.")
    left, right = st.columns(2)
    with left.card("Try it on exported logs", caption="They stay on this machine, apart from the demo."):
        _import(app)
    with right.card("Connect your database", caption="Your tables are read where they are."):
        st.markdown("Put this in `.streamlit/secrets.toml`, in the folder where you start evalcore:")
        st.code(_CONNECT, language="toml")
        st.markdown("Then reload this page. It gives the SQL to paste, and checks the rest.")


def _set_up(app: App) -> None:
    with st.card(
        "Set evalcore up", caption="It adds a schema and functions, and changes none of your tables."
    ):
        with controls.row():
            direct = app.work.can_change_schema and st.button(
                "Set up now", type="primary", disabled=app.locked
            )
            st.download_button("Download the SQL", setup_sql(), "evalcore-setup.sql", on_click="ignore")
        if not app.work.can_change_schema:
            st.markdown(
                "Supabase's API cannot change a schema. Run the SQL in the project's SQL editor, then check again."
            )
        if direct:
            with attempt():
                app.work.setup()
                forget_cached()
                done("evalcore is set up.")


def _import(app: App) -> None:
    with st.form("logs", border=False):
        st.caption("In Supabase's table editor, export each table as CSV.")
        files = {kind: st.file_uploader(label, disabled=app.locked) for kind, label in _FILES.items()}
        dates = st.selectbox("Dates such as 03-04-2026", list(_DATES), format_func=_DATES.__getitem__)
        if not st.form_submit_button("Import", type="primary", disabled=app.locked):
            return
    if not any(files.values()):
        html.notice("note", "Choose at least one file.")
        return
    with attempt():
        with st.spinner("Importing…"):
            uploads = {kind: Upload(file.name, file) for kind, file in files.items() if file}
            imported = import_log_files(app.work.settings, uploads, dates=dates)
        said = [
            f"{kind.capitalize()}: {rows.added:,} added, {rows.replaced:,} replaced."
            for kind, rows in imported.items()
        ]
        st.session_state["toast"] = f"{' '.join(said)} The imported logs are open."
        # A toast is Markdown and soon gone, so what was left out is said on this page.
        st.session_state["left_out"] = left_out = [
            text for rows in imported.values() for text in rows.notices
        ]
        _start_afresh("connection" if left_out else "overview")


@st.dialog("Remove the imported logs")
def _remove(app: App) -> None:
    st.write("This removes all imported calls, messages and feedback. Test cases and runs stay.")
    if st.button("Remove for good", type="primary"):
        with attempt():
            remove_logs(app.work.settings)
            forget_cached()
            done("The imported logs are removed.")


def _start_afresh(page: str = "overview") -> None:
    forget_cached()
    url.clear()
    navigation.go(page)
