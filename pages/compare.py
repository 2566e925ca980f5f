"""The previous and the current reply, side by side."""

from evalcore.ui import compare, controls, runs
from evalcore.ui.session import page

with page("Compare") as app:
    tools = controls.heading("Compare")
    if history := app.work.runs():
        with tools:
            run, base = runs.pickers(app, history)
            compare.tools(app, run, base, history)
        if run.state == "running":
            runs.progress(app, run)
        else:
            runs.ending(app, run)
            if run.answered:
                compare.pairs(app, run, base)
    else:
        runs.no_runs(app)
