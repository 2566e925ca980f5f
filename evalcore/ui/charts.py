"""The Plotly charts. Plotly reads tags in text, so every name is escaped, and none goes into a template."""

from collections.abc import Sequence
from html import escape
from typing import Any

# Plotly uses pandas as soon as any thread has begun to import it. Importing it here waits for that to finish.
import pandas  # noqa: F401
import plotly.graph_objects as go
import streamlit as st

from evalcore.display import sentences, wording
from evalcore.display.colours import GREY, REST, Colours
from evalcore.display.series import Mark, Series, Timeline, marks, timeline
from evalcore.models.issues import Issue, IssueReport
from evalcore.ui import html
from evalcore.ui.session import App

MOST_BARS = 10
_HEIGHT = 290
_NAME_LENGTH = 22
_DAY_MS = 86_400_000
_CONFIG = {"displayModeBar": False, "scrollZoom": False}
_HOVER = "%{customdata}<extra></extra>"
_SIGNS = {"fix": ("✓", "fixed"), "release": ("◆", "agent changed")}


def colours_of(app: App, issues: Sequence[Issue]) -> Colours:
    return app.colours.apart(issue.intent for issue in issues)


def ranked(app: App, report: IssueReport, by_rate: bool) -> str | None:
    """Bars for the worst intents. Gives the one that was clicked."""
    issues = [issue for issue in report.intents if issue.negative and (issue.rate or not by_rate)]
    if by_rate:
        # By the interval's lower end, so that 4 of 4 does not outrank 80 of 100.
        issues.sort(key=lambda i: (i.sample < wording.FEWEST_FOR_A_RATE, -(i.interval or [0])[0]))
    issues = issues[:MOST_BARS]
    values = [_rate(i.negative, i.sample) or 0 if by_rate else i.negative for i in issues]
    labels = [
        (wording.rate_of(i.negative, i.sample) if by_rate else f"{i.negative:,}") + " ↑ rising" * i.rising
        for i in issues
    ]
    names, long_names = _names(report, _NAME_LENGTH), _names(report, 60)
    # Colours are given out by count, also when ranked by rate, so that they match the chart beside this one.
    by_count = sorted(issues, key=report.intents.index)
    colours = colours_of(app, report.intents).apart(issue.intent for issue in by_count)
    row = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(issues))),
        "customdata": [
            f"{long_names[i.intent]}<br>{i.negative:,} thumbs-down of {sentences.sample(i, report)}"
            for i in issues
        ],
        "hovertemplate": _HOVER,
    }
    bars = row | {"x": values, "text": labels, "textposition": "outside", "cliponaxis": False}
    bars["marker"] = {"color": [colours(issue.intent) for issue in issues], "cornerradius": 4}
    # An axis takes no clicks, so the names lie over invisible bars to the left of zero.
    right = (1.6 if by_rate else 1.38) * (max(values, default=0) or 1)
    left = right * (2 + min(_NAME_LENGTH, max((len(issue.intent) for issue in issues), default=0))) / 40
    behind_names = row | {"x": [-left] * len(issues), "marker": {"opacity": 0}}
    figure = _figure(
        [bars, behind_names],
        xaxis={"visible": False, "range": [-left, right]},
        yaxis={
            "tickvals": row["y"],
            "ticktext": [names[issue.intent] for issue in issues],
            "ticklabelstandoff": 6,
            "anchor": "free",
            "position": left / (left + right),
            "range": [max(len(issues), 5) - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
        },
        bargap=0.3,
        barmode="overlay",
        showlegend=False,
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
    line = timeline(report, issues).running() if by_rate else timeline(report, issues)
    if by_rate and all(max(series.sample) < wording.FEWEST_FOR_A_RATE for series in line.series):
        html.show("quiet", f"There are too few {sentences.UNITS[report.basis]}s for a rate over time.")
        return
    releases = app.cached(lambda: app.work.releases(report, app.status), "releases", report.window)
    colours, names = colours_of(app, report.intents), _names(report, _NAME_LENGTH)
    traces = [
        (_line(line, series) if by_rate else _bars(line, series))
        | {
            "name": (name := names[series.intent] if series.intent else "other intents"),
            "marker_color": colours(series.intent) if series.intent else REST,
            "customdata": [
                f"{name}, {wording.period(span)}<br>{negative:,} thumbs-down of {sample:,}"
                for span, negative, sample in zip(line.spans, series.negative, series.sample, strict=True)
            ],
            "hovertemplate": _HOVER,
        }
        for series in line.series
        if any(series.sample if by_rate else series.negative)
    ]
    highest = max((sum(step) for step in zip(*(s.negative for s in line.series), strict=True)), default=0)
    figure = _figure(
        traces,
        barmode="stack",
        showlegend=len(issues) > 1,
        legend={"orientation": "h", "y": 0, "yref": "container", "traceorder": "normal", "font_size": 12},
        xaxis={"type": "date", "tickformat": "%-d %b" if report.window.length <= 366 else "%b %Y"}
        | ({"dtick": _DAY_MS} if report.window.length <= 8 else {}),
        yaxis={"rangemode": "tozero", "tickformat": ".2~%" if by_rate else ",d"}
        | ({"dtick": 1} if highest <= 5 and not by_rate else {}),
    )
    _add_marks(figure, marks(report, issues, releases))
    st.plotly_chart(figure, config=_CONFIG, alt="Thumbs-down over time")


def time_caption(report: IssueReport, by_rate: bool) -> str:
    line = timeline(report, [])
    if by_rate and line.smoothing > 1:
        return f"Rate over time, as a running {line.smoothing}-day rate"
    return f"{'Rate' if by_rate else 'Thumbs-down'} {line.caption}"


def _bars(line: Timeline, series: Series) -> dict[str, Any]:
    """Each bar lies over its own days, and one with fewer days than the others is hatched."""
    return {
        "type": "bar",
        "x": [span.first for span in line.spans],
        "y": series.negative,
        "offset": -0.425 * _DAY_MS,
        "width": [0.85 * _DAY_MS * span.length for span in line.spans],
        "marker_pattern_shape": ["/" if span.length < line.step else "" for span in line.spans],
    }


def _line(line: Timeline, series: Series) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [span.last for span in line.spans],
        "y": list(map(_rate, series.negative, series.sample)),
        "marker_size": 5,
    }


def _rate(negative: int, sample: int) -> float | None:
    return negative / sample if sample >= wording.FEWEST_FOR_A_RATE else None


def _add_marks(figure: go.Figure, groups: list[list[Mark]]) -> None:
    """A dotted line for each mark, a sign for each group, and the key to the signs."""
    every = [mark for group in groups for mark in group]
    if not every:
        return
    key = "Marks:  " + "   ".join(" ".join(_SIGNS[kind]) for kind in sorted({mark.kind for mark in every}))
    figure.update_layout(
        margin_t=40,
        shapes=[
            {"type": "line", "x0": day, "x1": day, "y0": 0, "y1": 1, "yref": "paper"}
            | {"line": {"color": GREY, "width": 1.5, "dash": "dot"}}
            for day in sorted({mark.day for mark in every})
        ],
        annotations=[
            {"x": group[0].day, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
            | {
                "text": "".join(dict.fromkeys(_SIGNS[mark.kind][0] for mark in group)),
                "hovertext": "<br>".join(
                    escape(f"{wording.day(mark.day)}: {wording.shortened(mark.text, 120)}", quote=False)
                    for mark in group
                ),
            }
            for group in groups
        ],
    )
    figure.add_annotation(text=key, x=0, y=1, xref="paper", yref="paper", yshift=40, showarrow=False)


def _figure(traces: list[dict[str, Any]], **layout: Any) -> go.Figure:
    for axis in ("xaxis", "yaxis"):
        layout[axis] |= {"fixedrange": True, "automargin": True}
    frame = {"height": _HEIGHT, "margin": {"l": 0, "r": 8, "t": 18, "b": 0}, "dragmode": False}
    return go.Figure(traces, frame | layout)


def _names(report: IssueReport, length: int) -> dict[str, str]:
    names = wording.short_names((issue.intent for issue in report.intents), length)
    return {intent: escape(name, quote=False) for intent, name in names.items()}
