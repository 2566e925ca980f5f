"""What people are unhappy about in one intent."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from evalcore.display import wording
from evalcore.logs.diagnoses import undiagnosed
from evalcore.logs.themes import Theme, Themes
from evalcore.models.issues import Issue, IssueReport, RatedTurn
from evalcore.models.selection import Selection
from evalcore.suites.runs import CONCURRENCY
from evalcore.ui import controls, html, navigation, url
from evalcore.ui.export import Offer, export_button
from evalcore.ui.session import App, attempt, done, forget_cached
from evalcore.ui.turn import turn_panel

# Few, since the page waits for them. `evalcore diagnose` takes any number.
_MOST_DIAGNOSES = 40


def intent_picker(report: IssueReport) -> Issue | None:
    counts = {issue.intent: issue.negative for issue in report.intents}
    short = controls.told_apart(list(counts))
    # Written out, so that it stays when another intent overtakes it.
    url.put(intent=url.get("intent") or next(iter(counts), None))
    intent = url.select(
        "intent",
        "Intent",
        list(counts),
        describe=lambda name: f"{short(name)} ({counts.get(name, 0):,})",
        clears=url.POSITION,
        label_visibility="collapsed",
        width=270,
    )
    return report.issue(intent or "")


def thumbs_down(app: App, report: IssueReport, issue: Issue) -> None:
    key, linked = (issue.intent, report.window), {url.get("open"), url.get("theme")} - {None}
    ratings = app.cached(
        lambda: app.work.thumbs_down(*key),
        "thumbs_down",
        *key,
        issue.negative,
        usable=lambda ratings: ratings and linked <= {rating.id for rating in ratings},
    )
    if not ratings:
        html.show("empty", "No thumbs-down for this intent in this window.", "Try a longer window.")
        return
    theme = _theme_picker(app, report, issue, ratings)
    if theme:
        members = set(theme.feedback_ids)
        ratings = [rating for rating in ratings if rating.id in members]

    left, right = st.columns([2, 3], gap="medium")
    shown = controls.page_of(ratings)
    opened = url.opened("rating", [rating.id for rating in shown])
    with left:
        _for_all(app, report, issue, theme, ratings)
        html.pickable("ratings", "thumbs_down", shown, opened, app.work.zone, on_pick=controls.open_item)
        controls.pager(len(ratings))
    with right:
        turn_panel(app, feedback=opened)


def _theme_picker(app: App, report: IssueReport, issue: Issue, ratings: Sequence[RatedTurn]) -> Theme | None:
    def load() -> Themes:
        return app.work.themes_of(issue.intent, ratings, report.window, issue.daily_sample)

    def pick(id: str) -> None:
        url.put(**dict.fromkeys(url.POSITION) | {"theme": id or None})

    with attempt():
        ids = hash(tuple(rating.id for rating in ratings))
        found = app.cached(load, "themes", report.window, ids, tuple(issue.daily_sample))
        themes = {_id_of(theme, ratings): theme for theme in found.themes if len(found.themes) > 1}
        wanted = url.get("theme")
        # A link that was written by hand may name the label.
        chosen = next((id for id, t in themes.items() if wanted in (*t.feedback_ids, t.label)), None)
        if wanted and not chosen:
            html.notice("note", "The theme in this link is gone, so these are all of the thumbs-down.")
        if themes:
            html.pickable("themes", "theme_cards", themes, len(ratings), chosen, on_pick=pick)
        return themes.get(chosen or "")
    return None


def _id_of(theme: Theme, ratings: Sequence[RatedTurn]) -> str:
    """Labels shift as ratings arrive. A typical, recent member stays in the theme and the window longest."""
    ids = set(theme.feedback_ids)
    members = (rating for rating in ratings if rating.id in ids)
    return max(members, key=lambda rating: (rating.question in theme.examples, rating.created_at)).id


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
        rerun = st.button(f"Rerun all {len(ids):,}", "rerun_all", disabled=app.locked)
        save = st.button("Make a suite", help="Saves all of these as test cases.", disabled=app.locked)
        why_not = None if app.work.settings.model else "This needs a model. An admin can set EVALCORE_MODEL."
        if lacking and st.button(
            f"Diagnose {len(lacking):,}", "diagnose", help=why_not, disabled=app.locked or bool(why_not)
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
            forget_cached()
            html.notice("problem", said, outcome.failure)
