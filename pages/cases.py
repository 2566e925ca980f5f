"""Suites: write, edit, import and run test cases."""

from evalcore.ui import cases, controls
from evalcore.ui.session import page

with page("Test cases") as app:
    tools = controls.heading("Test cases")
    chosen, found = cases.load(app)
    with tools:
        cases.tools(app, chosen, found)
    cases.filters(app, found)
    cases.browser(app, chosen, found)
