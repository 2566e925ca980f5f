"""Suites and their cases."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from evalcore.display import wording
from evalcore.models.cases import Case, CaseDraft, CasePage
from evalcore.models.selection import Selection
from evalcore.suites.runs import CONCURRENCY, LIMITS, TIMEOUT
from evalcore.ui import controls, html, navigation, url
from evalcore.ui.case_editor import edit_case
from evalcore.ui.case_import import import_cases
from evalcore.ui.export import Offer, export_button
from evalcore.ui.session import App, attempt, done


def load(app: App) -> tuple[Selection, CasePage]:
    chosen = Selection(suite=url.get("suite"), text=url.get("q") or "")
    controls.untick_on_change(app, "cases", chosen)
    offset = controls.page_number() * controls.PAGE_SIZE
    found = app.work.case_page(suite=chosen.suite, text=chosen.text, offset=offset, limit=controls.PAGE_SIZE)
    if offset and not found.cases:
        url.put(page=None)
        st.rerun()
    return chosen, found


def tools(app: App, chosen: Selection, found: CasePage) -> None:
    ticked = list(html.ticked("cases"))
    if st.button("New case", icon=":material/add:", disabled=app.locked):
        edit_case(
            app, CaseDraft(inbound_text="", suites=[chosen.suite] if chosen.suite else []), list(found.suites)
        )
    if st.button("Import", icon=":material/upload:", disabled=app.locked):
        import_cases(app, chosen.suite)
    offers: dict[str, Offer] = {"All cases that match": ("cases", chosen)}
    if ticked:
        offers = {f"The {len(ticked):,} selected": ("cases", replace(chosen, ids=ticked)), **offers}
    export_button(app, offers)
    label = f"Run the {len(ticked):,} selected" if ticked else f"Run all {found.total:,}".removesuffix(" 0")
    # Without a key a button is known by its label, and a click is lost when the count has changed.
    stuck = app.locked or not found.total
    if st.button(label, "run_cases", type="primary", icon=":material/play_arrow:", disabled=stuck):
        _run(app, chosen, ticked, len(ticked) or found.total)


def filters(app: App, found: CasePage) -> None:
    with controls.row():
        url.select(
            "suite",
            "Suite",
            list(found.suites),
            none="All test cases",
            describe=lambda suite: f"{suite} ({found.suites.get(suite, 0):,})",
            clears=url.POSITION,
            label_visibility="collapsed",
            width=300,
        )
        url.text("q", "Search", placeholder="Search names and questions", clears=url.POSITION)
        if ticked := list(html.ticked("cases")):
            if st.button("Add to a suite", disabled=app.locked):
                _add_to_suite(app, ticked, list(found.suites))
            if st.button(f"Delete {len(ticked):,}", "delete_cases", disabled=app.locked):
                _delete(app, ticked)


def browser(app: App, chosen: Selection, found: CasePage) -> None:
    opened = url.opened("case", [case.id for case in found.cases])
    if opened is None:
        if chosen == Selection():
            hint = "Save a thumbs-down or a call as a test case, write one, or import a file."
            html.show("empty", "There are no test cases yet.", hint)
            navigation.link("issues", "Go to the thumbs-down")
        else:
            html.show("empty", "No test case matches.", "Try fewer words, or another suite.")
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        html.pickable("cases", "case_list", found.cases, opened, on_pick=controls.open_item)
        controls.pager(found.total)
    with right, attempt():
        case = next((case for case in found.cases if case.id == opened), None) or app.work.case(opened)
        _panel(app, case, list(found.suites))


def _panel(app: App, case: Case, suites: Sequence[str]) -> None:
    with controls.row():
        run = st.button("Run", f"run_{case.id}", icon=":material/play_arrow:", disabled=app.locked)
        if st.button("Edit", f"edit_{case.id}", icon=":material/edit:", disabled=app.locked):
            edit_case(app, case, suites)
        if st.button("Delete", f"delete_{case.id}", icon=":material/delete:", disabled=app.locked):
            _delete(app, [case.id])
        if case.last_run:
            navigation.link("compare", "Compare its last run", run=case.last_run, open=case.id)
        if case.source_log_id:
            navigation.link("calls", "Its call", q=case.source_log_id)
    if run:
        with attempt():
            navigation.go("compare", run=app.work.run(cases=[case.id], background=True).run)
    if case.last_status in ("error", "timeout"):
        html.notice("problem", "The last run of this case gave no reply.", "Compare its last run to see why.")
    html.show("case", case, app.work.zone)


@st.dialog("Run test cases")
def _run(app: App, chosen: Selection, ticked: list[str], count: int) -> None:
    with st.form("run", border=False):
        html.show(
            "prose", f"This sends {wording.counted(count, 'case')} to {app.work.agent_name() or 'the agent'}."
        )
        label = st.text_input("Label (optional)", placeholder="What changed in the agent?")
        with st.container(horizontal=True, wrap=False):
            hint = "Three repeats tell a real change from the agent's own variation."
            repeat = st.number_input("Repeats", 1, LIMITS["repeat"], 1, help=hint)
            concurrency = st.number_input("At a time", 1, LIMITS["concurrency"], CONCURRENCY)
            timeout = st.number_input("Time-out (s)", 1, LIMITS["timeout"], int(TIMEOUT))
        if st.form_submit_button("Start", type="primary"):
            with attempt():
                if chosen.text and not ticked:
                    matching = app.work.case_page(suite=chosen.suite, text=chosen.text, limit=count)
                    ticked = [case.id for case in matching.cases]
                report = app.work.run(
                    chosen.suite,
                    cases=ticked if ticked or chosen.text else None,
                    label=label.strip() or None,
                    repeat=repeat,
                    concurrency=concurrency,
                    timeout=timeout,
                    background=True,
                )
                navigation.go("compare", run=report.run)


@st.dialog("Add to a suite")
def _add_to_suite(app: App, ids: list[str], suites: list[str]) -> None:
    suite = st.selectbox("Suite", suites, None, accept_new_options=True, placeholder="Choose or type a name")
    if st.button(f"Add {wording.counted(len(ids), 'case')}", type="primary", disabled=not suite):
        with attempt():
            drafts = [
                CaseDraft(id=case.id, inbound_text=case.inbound_text) for case in app.work.cases(ids=ids)
            ]
            app.work.save_cases(drafts, suite=suite)
            html.untick("cases")
            done("Added to the suite.")


@st.dialog("Delete test cases")
def _delete(app: App, ids: list[str]) -> None:
    st.write(f"This removes {wording.counted(len(ids), 'case')} for everyone. Results of earlier runs stay.")
    if st.button("Delete for good", type="primary"):
        with attempt():
            app.work.delete_cases(ids)
            html.untick("cases")
            url.put(open=None)
            done("Deleted.")
