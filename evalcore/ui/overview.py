"""What goes wrong most, and whether it is getting worse."""

import streamlit as st

from evalcore.admin.doctor import INDEXES_MATTER_FROM
from evalcore.analysis.statistics import rising
from evalcore.display import sentences, wording
from evalcore.models.issues import IssueReport
from evalcore.models.selection import Selection
from evalcore.models.window import Window
from evalcore.ui import charts, controls, html, navigation, url
from evalcore.ui.export import export_button
from evalcore.ui.session import App


def load_report(app: App, window: Window) -> IssueReport:
    def usable(report: IssueReport) -> bool:
        shown = report.issue(intent) if (intent := url.get("intent")) else report.total
        return bool(shown and shown.negative)

    return app.cached(lambda: app.work.issues(window, status=app.status), "issues", window, usable=usable)


def export(app: App, window: Window) -> None:
    export_button(
        app,
        {
            "One row an intent": ("issues", Selection(window)),
            "One row a thumbs-down": ("feedback", Selection(window, only_negative=True)),
            "One row a rating": ("feedback", Selection(window)),
        },
        report=window,
    )


def warnings(app: App, report: IssueReport) -> None:
    """What would make the figures mislead, or slow."""
    if report.unknown_ratings:
        html.notice(
            "warning",
            f"This window has {wording.counted(report.unknown_ratings, 'rating')} with a value that is not known, "
            "counted as neither thumbs-down nor thumbs-up.",
            "The Connection page lists the values, and how to map them.",
        )
    if report.undated:
        html.notice("warning", sentences.left_out(report.undated), "The Connection page says more.")
    if "calls.intent" in app.status.absent:
        html.notice("note", "The call logs have no intent column, so every call counts as (no intent).")
    if app.status.missing_indexes and app.status.estimated_rows["calls"] >= INDEXES_MATTER_FROM:
        helps = "; ".join(index.helps for index in app.status.missing_indexes)
        html.notice("note", f"Optional indexes would speed up {helps}.", "The Connection page says more.")


def nothing_rated(app: App, report: IssueReport) -> None:
    newest = app.status.newest_call
    if report.total.calls:
        said = (
            f"It has {wording.counted(report.total.calls, 'call')}, so this says nothing about their quality."
        )
    elif newest:
        said = (
            f"It has no calls either. The newest call was on {wording.date_and_time(newest, app.work.zone)}."
        )
    else:
        controls.no_calls(app)
        return
    html.show("empty", f"Nothing was rated from {wording.period(report.window)}.", said)
    if newest and not report.total.calls:
        shown = Window.ending(newest.astimezone(app.work.zone).date(), 30)
        dates = {"days": None, "from": str(shown.first), "to": str(shown.last)}
        st.button("Show the 30 days up to the newest call", type="primary", on_click=url.put, kwargs=dates)


def summary(app: App, report: IssueReport) -> None:
    html.show("lead", sentences.headline(report))
    _tiles(report)


def _tiles(report: IssueReport) -> None:
    now, before = report.total, report.previous
    with st.container(horizontal=True):
        _count_tile("Thumbs-down", now.negative, before.negative, report)
        _rate_tile(report)
        _count_tile("Ratings", now.negative + now.positive, before.negative + before.positive, report)
        _count_tile("Calls", now.calls, before.calls, report)


def _count_tile(label: str, now: int, before: int, report: IssueReport) -> None:
    """A count follows the traffic, so its change is neither red nor green."""
    comparable = report.previous.sample and not report.logs_begin
    st.metric(
        label,
        f"{now:,}",
        f"{now - before:+,}" if comparable and now != before else None,
        "off",
        delta_description=sentences.was(f"{before:,}", report) or None,
        border=True,
        height="stretch",
    )


def _rate_tile(report: IssueReport) -> None:
    now, before = report.total, report.previous
    points = 0.0
    if min(now.sample, before.sample) >= wording.FEWEST_FOR_A_RATE:
        points = round(100 * (now.negative / now.sample - before.negative / before.sample), 1)
    these, those = (now.negative, now.sample), (before.negative, before.sample)
    beyond_chance = any(rising([these + those, those + these]))
    likely = wording.likely(now)
    st.metric(
        f"Rate, of {sentences.sample(now, report)}",
        wording.rate(*these),
        f"{points:+.1f} points" if points else None,
        "inverse" if beyond_chance else "off",
        delta_description=sentences.was(wording.rate(*those), report) if before.sample else None,
        help=sentences.rate_rule(report)
        + (f" The true rate is likely {likely}." if likely else "")
        + " A change is red or green only if chance does not explain it.",
        border=True,
        height="stretch",
    )


def measure_picker() -> bool:
    """Whether the charts show the rate."""
    return url.segments("by", "Measure", {"count": "Count", "rate": "Rate"}, size="small") == "rate"


def chart_row(app: App, report: IssueReport) -> None:
    if not report.total.negative:
        return
    left, right = st.columns([2, 3])
    by_rate = url.get("by") == "rate"
    with left.card("Worst intents" if by_rate else "Most thumbs-down"):
        if intent := charts.ranked(app, report, by_rate):
            navigation.go("issues", intent=intent)
    with (card := right.card(charts.time_caption(report, by_rate))):
        with card.header_extras:
            measure_picker()
        charts.over_time(app, report, report.intents, by_rate)


def issue_list(app: App, report: IssueReport) -> None:
    st.subheader("Issue list", anchor=False)
    if intent := html.pickable(
        "issue_list",
        "issue_list",
        report,
        controls.page_of(report.intents),
        charts.colours_of(app, report.intents),
    ):
        navigation.go("issues", intent=intent)
    controls.pager(len(report.intents))
    html.show("quiet", sentences.list_rules(report))


def window_line(app: App, report: IssueReport) -> None:
    with controls.row():
        html.show("quiet", f"{wording.period(report.window)} · days in {report.timezone}")
        app.show_age()
