"""The Plotly charts. Plotly reads tags in text, so every name is escaped, and none goes into a template."""

from collections.abc import Sequence
from html import escape
from typing import Any

# Plotly uses pandas as soon as any thread has begun to import it. Importing it here waits for that to finish.
import pandas  # noqa: F401
import plotly.graph_objects as go
import streamlit as st

from evalcore import wording
from evalcore.colours import GREY, REST
from evalcore.issues import Issue, IssueReport
from evalcore.series import Series, Timeline, marks, timeline
from evalcore.ui.session import App

MOST_BARS = 10
_HEIGHT = 290
_MOST_LABELS = 4
_CONFIG = {"displayModeBar": False, "scrollZoom": False}
_HOVER = "%{customdata}<extra></extra>"


def ranked(app: App, report: IssueReport, by_rate: bool) -> str | None:
    """Bars for the worst intents. Gives the one that was clicked."""
    issues = [issue for issue in report.intents if issue.negative and (issue.rate or not by_rate)]
    # By the interval's lower end, so that 1 of 1 does not outrank 80 of 100.
    issues = sorted(issues, key=lambda issue: -(issue.interval or [0])[0]) if by_rate else issues
    issues = issues[:MOST_BARS]
    values = [issue.rate or 0 if by_rate else issue.negative for issue in issues]
    labels = [
        (f"{wording.percent(i.rate)} of {i.sample:,}" if by_rate else f"{i.negative:,}")
        + " ↑ rising" * i.rising
        for i in issues
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(issues))),
        "text": labels,
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [app.colours(issue.intent) for issue in issues], "cornerradius": 4},
        "customdata": [
            f"{_name(i.intent)}<br>{i.negative:,} thumbs-down of {wording.sample(i, report)}, {i.calls:,} calls"
            for i in issues
        ],
        "hovertemplate": _HOVER,
    }
    names = {"tickvals": bars["y"], "ticktext": [_name(issue.intent, 22) for issue in issues]}
    figure = _figure(
        [bars],
        xaxis={"visible": False, "range": [0, 1.38 * max(values, default=1)]},
        yaxis=names | {"range": [max(len(issues), 5) - 0.5, -0.5], "showgrid": False, "zeroline": False},
        bargap=0.3,
    )
    # The key follows the bars, so that a click never stands for another intent after a refresh.
    key = f"ranked_{hash(tuple(issue.intent for issue in issues))}"
    event = st.plotly_chart(
        figure,
        key=key,
        on_select="rerun",
        selection_mode="points",
        config=_CONFIG,
        alt="Thumbs-down per intent",
    )
    return next((issues[point["point_index"]].intent for point in event["selection"]["points"]), None)


def over_time(app: App, report: IssueReport, issues: Sequence[Issue], by_rate: bool) -> None:
    line = timeline(report, issues)
    releases = app.cached(lambda: app.work.releases(report, app.status), "releases", report.window)
    events = marks(report, releases, issues[0].intent if len(issues) == 1 else None)
    traces = [_trace(app, line, series, by_rate) for series in line.series]
    highest = max((sum(step) for step in zip(*(s.negative for s in line.series), strict=True)), default=0)
    figure = _figure(
        traces,
        barmode="stack",
        bargap=0.15,
        showlegend=len(traces) > 1,
        legend={
            "orientation": "h",
            "y": -0.12,
            "yanchor": "top",
            "traceorder": "normal",
            "font": {"size": 12},
        },
        xaxis={"type": "date", "tickformat": "%-d %b" if report.window.length <= 366 else "%b %Y"}
        | ({"dtick": 86_400_000} if report.window.length <= 8 else {}),
        yaxis={"rangemode": "tozero", "tickformat": ".0%" if by_rate else ",d"}
        | ({"dtick": 1} if highest <= 5 and not by_rate else {}),
        shapes=[
            {"type": "line", "x0": day, "x1": day, "y0": 0, "y1": 1, "yref": "paper"}
            | {"line": {"color": GREY, "width": 1.5, "dash": "dot"}}
            for day in events
        ],
        annotations=[
            {"x": day, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
            | {
                "text": _mark_label(said, len(events)),
                "hovertext": "<br>".join(_name(text, 80) for text in said),
            }
            for day, said in events.items()
        ],
    )
    st.plotly_chart(figure, config=_CONFIG, alt="Thumbs-down over time")


def time_caption(report: IssueReport, by_rate: bool) -> str:
    line = timeline(report, [])
    if by_rate and line.smoothing > 1:
        return f"Rate over time, as a running {line.smoothing}-day rate"
    return f"{'Rate' if by_rate else 'Thumbs-down'} per {'day' if line.step == 1 else f'{line.step} days'}"


def _trace(app: App, line: Timeline, series: Series, by_rate: bool) -> dict[str, Any]:
    name = "other intents" if series.intent is None else _name(series.intent, 22)
    colour = REST if series.intent is None else app.colours(series.intent)
    negative, sample = (line.pooled(values) if by_rate else values for values in series[1:])
    hover = [
        f"{name}, {wording.day(day)}<br>{n:,} thumbs-down of {of:,}"
        for day, n, of in zip(line.days, negative, sample, strict=True)
    ]
    shared = {"name": name, "x": line.days, "customdata": hover, "hovertemplate": _HOVER}
    if not by_rate:
        return shared | {"type": "bar", "y": negative, "marker": {"color": colour}}
    rates = [n / of if of else None for n, of in zip(negative, sample, strict=True)]
    return shared | {
        "type": "scatter",
        "mode": "lines+markers",
        "y": rates,
        "marker": {"color": colour, "size": 4},
    }


def _mark_label(said: list[str], count: int) -> str:
    fixed = said[0].endswith("marked as fixed")
    return "◆" if count > _MOST_LABELS else "✓ fixed" if fixed else "agent changed"


def _figure(traces: list[dict[str, Any]], **layout: Any) -> go.Figure:
    for axis in ("xaxis", "yaxis"):
        layout[axis] |= {"fixedrange": True, "automargin": True}
    frame = {"height": _HEIGHT, "margin": {"l": 0, "r": 8, "t": 18, "b": 0}, "dragmode": False}
    return go.Figure(traces, frame | layout)


def _name(text: str, length: int = 60) -> str:
    return escape(wording.shortened(text, length), quote=False)
