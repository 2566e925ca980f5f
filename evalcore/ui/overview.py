"""What goes wrong most, and whether it is getting worse."""

import streamlit as st

from evalcore import wording
from evalcore.doctor import INDEXES_MATTER_FROM
from evalcore.exports import Selection
from evalcore.issues import IssueReport
from evalcore.ui import charts, controls, html, navigation, url
from evalcore.ui.export import export_button
from evalcore.ui.session import App
from evalcore.window import Window


def load_report(app: App, window: Window) -> IssueReport:
    return app.cached(lambda: app.work.issues(window, status=app.status), "issues", window)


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
    if "calls.intent" in app.status.absent:
        html.notice("note", "The call logs have no intent column, so every call counts as (no intent).")
    if app.status.missing_indexes and app.status.estimated_rows["calls"] >= INDEXES_MATTER_FROM:
        helps = "; ".join(index.helps for index in app.status.missing_indexes)
        html.notice("note", f"Optional indexes would speed up {helps}.", "Run evalcore setup --indexes.")


def nothing_rated(app: App, report: IssueReport) -> None:
    newest = app.status.newest_call
    if report.total.calls:
        said = (
            f"It has {wording.counted(report.total.calls, 'call')}, so this says nothing about their quality."
        )
    elif newest:
        said = f"It has no calls either. The newest call was on {wording.moment(newest, app.work.zone)}."
    else:
        controls.no_calls(app)
        return
    html.show("empty", f"Nothing was rated from {wording.period(report.window)}.", said)
    if newest and not report.total.calls:
        shown = Window.ending(newest.astimezone(app.work.zone).date(), 30)
        dates = {"days": None, "from": str(shown.first), "to": str(shown.last)}
        st.button("Show the 30 days up to the newest call", type="primary", on_click=url.put, kwargs=dates)


def summary(app: App, report: IssueReport) -> None:
    html.show("lead", wording.headline(report))
    _tiles(report)


def _tiles(report: IssueReport) -> None:
    now, before = report.total, report.previous
    compared = bool(before.calls or before.sample)
    points = None if now.rate is None or before.rate is None else 100 * (now.rate - before.rate)
    rated, was_rated = (f.negative + f.positive for f in (now, before))
    tiles = [
        (
            "Thumbs-down",
            f"{now.negative:,}",
            f"{now.negative - before.negative:+,}",
            f"was {before.negative:,}",
        ),
        (
            f"Rate, of {wording.sample(now, report)}",
            wording.percent(now.rate),
            None if points is None else f"{points:+.1f} points",
            f"was {wording.percent(before.rate)}",
        ),
        ("Rated replies", f"{rated:,}", f"{rated - was_rated:+,}", f"was {was_rated:,}"),
        ("Calls", f"{now.calls:,}", f"{now.calls - before.calls:+,}", f"was {before.calls:,}"),
    ]
    hints = {1: f"{wording.rate_rule(report)} The true rate is likely {wording.likely(now) or 'unknown'}."}
    with st.container(horizontal=True):
        for position, (label, value, change, was) in enumerate(tiles):
            shown = change if compared and change not in ("+0", "+0.0 points", "-0.0 points") else None
            st.metric(
                label,
                value,
                shown,
                "inverse" if position < 2 else "off",
                help=hints.get(position),
                border=True,
                delta_description=was if compared else None,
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
        charts.over_time(app, report, [issue for issue in report.intents if issue.negative], by_rate)


def issue_list(app: App, report: IssueReport) -> None:
    st.subheader("Issue list", anchor=False)
    if intent := html.pickable(
        "issue_list", "issue_list", report, controls.page_of(report.intents), app.colours
    ):
        navigation.go("issues", intent=intent)
    controls.pager(len(report.intents))
    html.show(
        "quiet",
        f"{wording.rate_rule(report)} “Before” is the {wording.counted(report.window.length, 'day')} before this "
        "window. “Rising” means that the rate went up by more than chance explains.",
    )


def window_line(app: App, report: IssueReport) -> None:
    with controls.row():
        html.show("quiet", f"{wording.period(report.window)} · days in {report.timezone}")
        app.show_age()
