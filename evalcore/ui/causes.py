"""An intent over time, whether its fixes held, and the documents behind its thumbs-down."""

from datetime import date

import streamlit as st

from evalcore.display import sentences, wording
from evalcore.errors import InputError
from evalcore.logs.fixes import FIX_DAYS
from evalcore.models.issues import Fix, Issue, IssueReport
from evalcore.ui import charts, controls, html, overview, url
from evalcore.ui.session import App, attempt, done


def trend(app: App, report: IssueReport, issue: Issue) -> None:
    left, right = st.columns([3, 2])
    by_rate = url.get("by") == "rate"
    with (card := left.card(charts.time_caption(report, by_rate))):
        with card.header_extras:
            overview.measure_picker()
        if issue.negative:
            charts.over_time(app, report, [issue], by_rate)
        else:
            html.show("quiet", "No thumbs-down for this intent in this window.")
    with (card := right.card("Did the fix hold?")):
        if card.header_extras.button("Mark as fixed", icon=":material/check:", disabled=app.locked):
            _mark(app, issue.intent)
        if fixes := [fix for fix in report.fixes if fix.intent == issue.intent]:
            _outcome(app, fixes)
        else:
            html.show("quiet", "Mark the day on which a fix went live, to see the rate before and after it.")
        if (proof := app.work.intent_proof(issue.intent)).judged:
            html.show("labelled", "Replays of this intent", str(proof))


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
        usable=lambda found: found.turns,
    )
    if not found.turns:
        html.show("empty", "No call of this intent logged what it retrieved.", "It is read as a JSON list.")
        return
    html.show("prose", f"{wording.share(found.retrieved_nothing, found.turns, 'turn')} retrieved nothing.")
    if found.documents:
        html.show("documents", found.documents, report.basis == "rated")


def _outcome(app: App, fixes: list[Fix]) -> None:
    by_id = {fix.id: fix for fix in reversed(fixes)}
    if url.get("fix") not in (None, *by_id):
        html.notice("note", "The mark in this link is gone, or is another organisation's.")
    fix = by_id.get(url.get("fix") or "", fixes[-1])
    # In the address, so that a colleague's new mark does not take this one's place under Remove.
    url.put(fix=fix.id)
    if len(fixes) > 1:
        url.select("fix", "Fix", list(by_id), describe=lambda id: _label(by_id[id]))
    outcome = app.cached(lambda: app.work.fix_outcome(fix, app.status), "fix", fix.id, fix.fixed_on)
    html.notice(
        "ok" if outcome.fell else "warning" if outcome.rose else "note",
        sentences.fix_result(outcome),
        f"Up to {FIX_DAYS} days on either side"
        + (", in this organisation alone." if fix.org_id or app.work.store.org else "."),
    )
    for_all = app.work.store.org is not None and fix.org_id is None
    scope = " for all organisations" if for_all else sentences.fix_scope(fix)
    by = f" by {fix.author}" if fix.author else ""
    html.show(
        "labelled", f"Marked as fixed on {wording.day(fix.fixed_on)}{scope}{by}", fix.note or "No note."
    )
    why_not = "It can be changed only where all organisations are in view." if for_all else None
    with controls.row():
        edit = st.button("Edit", f"edit_{fix.id}", why_not, type="tertiary", disabled=app.locked or for_all)
        remove = st.button(
            "Remove", f"remove_{fix.id}", why_not, type="tertiary", disabled=app.locked or for_all
        )
    if edit:
        _mark(app, fix.intent, fix)
    if remove:
        with attempt():
            app.work.remove_fix(fix.id)
            url.put(fix=None)
            done("The mark is removed.")


def _label(fix: Fix) -> str:
    return (
        wording.day(fix.fixed_on)
        + (f": {wording.shortened(fix.note, 40)}" if fix.note else "")
        + sentences.fix_scope(fix)
    )


def _day(typed: str) -> date:
    try:
        return date.fromisoformat(typed.strip().replace("/", "-"))
    except ValueError:
        raise InputError(f"“{typed}” is not a day.", "Write it like 2026-03-31.") from None


@st.dialog("Mark as fixed")
def _mark(app: App, intent: str, fix: Fix | None = None) -> None:
    with st.form("fix", border=False):
        # Text, since a date field sends its default in place of a half-typed day, and 28 February for the 31st.
        typed = st.text_input("Live since (year-month-day)", str(fix.fixed_on if fix else app.work.today()))
        note = st.text_area("What was changed", fix.note if fix else "")
        if st.form_submit_button("Save", type="primary"):
            with attempt():
                day = _day(typed)
                saved = app.work.edit_fix(fix.id, day, note) if fix else app.work.mark_fix(intent, day, note)
                url.put(fix=saved.id)
                done(f"Marked as fixed on {wording.day(day)}.")
