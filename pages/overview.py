"""What goes wrong most, and is it getting worse?"""

import streamlit as st

from evalcore.ui import controls, overview
from evalcore.ui.session import page

with page("Overview") as app:
    with controls.heading("Overview"):
        age = st.container(width="content")
        window = controls.window_picker(app)
        overview.export(app, window)
    report = overview.load_report(app, window)
    with age:
        overview.window_line(app, report)
    overview.warnings(app, report)
    if report.total.negative + report.total.positive:
        overview.summary(app, report)
        overview.chart_row(app, report)
        overview.issue_list(app, report)
    else:
        overview.nothing_rated(app, report)
