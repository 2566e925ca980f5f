"""Search the call logs, and read one call with its conversation."""

import streamlit as st

from evalcore.ui import calls, controls
from evalcore.ui.session import page

with page("Call logs") as app:
    with (tools := controls.heading("Call logs")):
        age = st.container(width="content")
        window = controls.window_or_all_time(app)
    chosen = calls.filters(app, window)
    with tools:
        calls.export(app, chosen)
    calls.results(app, chosen)
    with age:
        app.show_age()
