"""What are people unhappy about in this intent?"""

import streamlit as st

from evalcore.display import sentences
from evalcore.ui import causes, controls, html, issues, overview, url
from evalcore.ui.session import page

VIEWS = {"thumbs": "Thumbs-down", "trend": "Trend and fixes"}

with page("Issues") as app:
    with controls.heading("Issues"):
        age, picker = st.container(width="content"), st.container(width="content")
        window = controls.window_picker(app)
    report = overview.load_report(app, window)
    with picker:
        issue = issues.intent_picker(report)
    if not report.intents:
        overview.nothing_rated(app, report)
    elif issue is None:
        html.show(
            "empty",
            "This intent has no calls or ratings in this window.",
            "Pick another, or a longer window.",
        )
    else:
        with controls.row():
            html.show("lead", sentences.issue_summary(issue, report))
            logged = "calls.retrieved" not in app.status.absent
            view = url.segments("view", "View", VIEWS | ({"documents": "Documents"} if logged else {}))
        {"thumbs": issues.thumbs_down, "trend": causes.trend, "documents": causes.documents}[view](
            app, report, issue
        )
    with age:
        overview.window_line(app, report)
