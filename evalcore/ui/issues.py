"""What people are unhappy about in one intent."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from evalcore import wording
from evalcore.diagnoses import undiagnosed
from evalcore.exports import Selection
from evalcore.issues import Issue, IssueReport, RatedTurn
from evalcore.runs import CONCURRENCY
from evalcore.themes import Theme, Themes
from evalcore.ui import controls, html, navigation, url
from evalcore.ui.export import Offer, export_button
from evalcore.ui.session import App, attempt, done
from evalcore.ui.turn import turn_panel

# A click's worth: the page waits for these, where `evalcore diagnose` takes any number.
_MOST_DIAGNOSES = 40


def intent_picker(report: IssueReport) -> Issue | None:
    counts = {issue.intent: issue.negative for issue in report.intents}
    intent = url.select(
        "intent",
        "Intent",
        list(counts),
        default=next(iter(counts), None),
        describe=lambda name: f"{name} ({counts.get(name, 0):,})",
        clears=controls.POSITION,
        label_visibility="collapsed",
        width=240,
    )
    return report.issue(intent or "")


def summary(report: IssueReport, issue: Issue) -> None:
    said = f"{issue.negative:,} thumbs-down of {wording.sample(issue, report)}: {wording.percent(issue.rate)}"
    if issue.previous.sample:
        said += (
            f", {'rising from' if issue.rising else 'against'} {wording.percent(issue.previous.rate)} before"
        )
    calls = wording.counted(issue.calls, "call")
    html.show("lead", f"{said}." if calls == wording.sample(issue, report) else f"{said}. {calls}.")


def thumbs_down(app: App, report: IssueReport, issue: Issue) -> None:
    key = (issue.intent, report.window)
    ratings = app.cached(lambda: app.work.thumbs_down(*key), "thumbs_down", *key)
    if not ratings:
        html.show("empty", "No thumbs-down for this intent in this window.", "Try a longer window.")
        return
    theme = _theme_picker(app, report, issue, ratings)
    if theme:
        members = set(theme.feedback_ids)
        ratings = [rating for rating in ratings if rating.id in members]

    left, right = st.columns([2, 3], gap="medium")
    shown = controls.page_of(ratings)
    opened = url.get("open") or shown[0].id
    with left:
        _for_all(app, report, issue, theme, ratings)
        html.pickable("ratings", "thumbs_down", shown, opened, app.work.zone, on_pick=controls.open_item)
        controls.pager(len(ratings))
    with right:
        turn_panel(app, feedback=opened)


def _theme_picker(app: App, report: IssueReport, issue: Issue, ratings: Sequence[RatedTurn]) -> Theme | None:
    def load() -> Themes:
        return app.work.themes_of(issue.intent, ratings, report.window, issue.daily_sample)

    with attempt():
        found = app.cached(load, "themes", report.window, hash(tuple(rating.id for rating in ratings)))
        if found.grouped and len(found.themes) > 1:
            theme = next((theme for theme in found.themes if theme.label == url.get("theme")), None)
            html.pickable(
                "themes",
                "theme_cards",
                found.themes,
                len(ratings),
                theme and theme.label,
                on_pick=lambda label: url.put(**dict.fromkeys(controls.POSITION) | {"theme": label}),
            )
            return theme
    return None


def _for_all(
    app: App, report: IssueReport, issue: Issue, theme: Theme | None, ratings: Sequence[RatedTurn]
) -> None:
    ids, name = (
        [rating.id for rating in ratings],
        wording.shortened(theme.label if theme else issue.intent, 100),
    )
    everything = Selection(report.window, intent=issue.intent, only_negative=True)
    offers: dict[str, Offer] = {"This intent's thumbs-down": ("feedback", everything)}
    if theme:
        offers = {"This theme": ("feedback", replace(everything, ids=ids)), **offers}
    lacking = undiagnosed(ratings)
    with st.container(horizontal=True, gap="xsmall"):
        rerun = st.button(f"Rerun all {len(ids):,}", disabled=app.locked)
        save = st.button("Make a suite", help="Saves all of these as test cases.", disabled=app.locked)
        why_not = None if app.work.settings.model else "This needs a model. An admin can set EVALCORE_MODEL."
        if lacking and st.button(
            f"Diagnose {len(lacking):,}", help=why_not, disabled=app.locked or bool(why_not)
        ):
            _diagnose(app, lacking)
        export_button(app, offers)
    if rerun:
        _rerun_all(app, ids, name)
    if save:
        with attempt():
            with st.spinner("Saving…"):
                saved = app.work.add_cases(feedback=ids, suite=name)
            skipped = (
                f" {saved.without_question:,} had no question to keep." if saved.without_question else ""
            )
            st.session_state["toast"] = f"{wording.counted(saved.added, 'new test case')} saved.{skipped}"
            navigation.go("cases", suite=name)


@st.dialog("Rerun all")
def _rerun_all(app: App, ids: list[str], name: str) -> None:
    turns = wording.counted(len(ids), "turn")
    st.write(f"This sends {turns} to the agent, each with its history, {CONCURRENCY} at a time.")
    if st.button("Start", type="primary"):
        with attempt(), st.spinner("Starting…"):
            report = app.work.rerun_turns(app.work.turns(feedback=ids), label=name, background=True)
            navigation.go("compare", run=report.run)


@st.dialog("Ask a model for a diagnosis")
def _diagnose(app: App, lacking: list[str]) -> None:
    batch = lacking[:_MOST_DIAGNOSES]
    html.show(
        "prose",
        f"{len(lacking):,} of these thumbs-down have no diagnosis. This makes {wording.counted(len(batch), 'call')} "
        f"to {app.work.settings.model}, each with a question, its reply, the last messages and the comment. "
        "The answers are marked as a model's, and kept apart from your tables.",
    )
    if st.button(f"Make {wording.counted(len(batch), 'call')}", type="primary"):
        bar = st.progress(0.0)
        with attempt():
            outcome = app.work.diagnose(batch, lambda count: bar.progress(count / len(batch)))
            said = f"{len(outcome.diagnoses):,} of {len(batch):,} diagnosed."
            if outcome.failure is None:
                done(said)
            html.notice("problem", said, outcome.failure)
