"""An intent over time, whether its fixes held, and the documents behind its thumbs-down."""

import streamlit as st

from evalcore import wording
from evalcore.causes import FIX_DAYS
from evalcore.issues import Fix, Issue, IssueReport
from evalcore.ui import charts, controls, html, overview, url
from evalcore.ui.session import App, attempt, done


def trend(app: App, report: IssueReport, issue: Issue) -> None:
    left, right = st.columns([3, 2])
    by_rate = url.get("by") == "rate"
    with (card := left.card(charts.time_caption(report, by_rate))):
        with card.header_extras:
            overview.measure_picker()
        charts.over_time(app, report, [issue], by_rate)
    with (card := right.card("Did the fix hold?")):
        if card.header_extras.button("Mark as fixed", icon=":material/check:", disabled=app.locked):
            _mark(app, issue.intent)
        if fixes := [fix for fix in report.fixes if fix.intent == issue.intent]:
            _outcome(app, report, fixes)
        else:
            html.show("quiet", "Mark the day on which a fix went live, to see the rate before and after it.")
        proof = app.cached(lambda: app.work.intent_proof(issue.intent), "proof", issue.intent)
        html.show(
            "labelled", "Replays of this intent", str(proof) if proof.judged else "None has been judged yet."
        )


def documents(app: App, report: IssueReport, issue: Issue) -> None:
    if "calls.retrieved" in app.status.absent:
        html.show(
            "empty", "The call logs have no column of retrieved documents.", "The Connection page says more."
        )
        return
    found = app.cached(
        lambda: app.work.retrieval(issue.intent, report.window, status=app.status),
        "documents",
        issue.intent,
        report.window,
    )
    if not found.turns:
        html.show("empty", "No call of this intent logged what it retrieved.", "It is read as a JSON list.")
        return
    share = wording.percent(found.retrieved_nothing / found.turns)
    html.show("prose", f"{share} of {wording.counted(found.turns, 'turn')} retrieved nothing.")
    html.show("documents", found.documents, report.basis == "rated")


def _outcome(app: App, report: IssueReport, fixes: list[Fix]) -> None:
    fix = fixes[-1]
    if len(fixes) > 1:
        fix = st.selectbox("Fix", fixes[::-1], format_func=lambda fix: wording.day(fix.fixed_on))
    outcome = app.cached(lambda: app.work.fix_outcome(fix, app.status), "fix", fix.id)
    html.notice(
        "ok" if outcome.fell else "note",
        wording.fix_result(outcome, report),
        f"Up to {FIX_DAYS} days on either side.",
    )
    with controls.row():
        by = f" by {fix.author}" if fix.author else ""
        html.show("labelled", f"Marked as fixed on {wording.day(fix.fixed_on)}{by}", fix.note or "No note.")
        remove = st.button("Remove", f"remove_{fix.id}", type="tertiary", disabled=app.locked)
    if remove:
        with attempt():
            app.work.remove_fix(fix.id)
            done("The mark is removed.")


@st.dialog("Mark as fixed")
def _mark(app: App, intent: str) -> None:
    with st.form("fix", border=False):
        day = st.date_input("Live since", app.work.today(), max_value=app.work.today())
        note = st.text_area("What was changed")
        if st.form_submit_button("Save", type="primary"):
            with attempt():
                app.work.mark_fix(intent, day, note)
                done("Marked as fixed.")
