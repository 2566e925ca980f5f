"""Blind A/B by keyboard, then what the verdicts prove."""

from evalcore.ui import controls, review, reviewer, runs
from evalcore.ui.session import page

with page("Review") as app:
    tools = controls.heading("Review")
    if history := app.work.runs():
        with tools:
            run, base = runs.pickers(app, history, lambda run: run.cases > 1 and run.kind != "adopted")
            reviewer.ask_name(app)
        if run.state == "running":
            runs.progress(app, run)
        else:
            runs.ending(app, run)
            review.review(reviewer.reviewing(app), runs.comparison_of(app, run, base, histories=True))
    else:
        runs.no_runs(app)
