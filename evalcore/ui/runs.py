"""Choosing a run and what to compare it with, and following one that is under way."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import streamlit as st

from evalcore.display import wording
from evalcore.errors import EvalcoreError
from evalcore.models.pairs import Comparison
from evalcore.models.results import Run
from evalcore.suites.compare import PRODUCTION
from evalcore.ui import controls, html, navigation, url
from evalcore.ui.session import App, attempt

_CLEARS = (*url.POSITION, "show")
_ENDINGS = {
    "interrupted": "This run was interrupted: its process has stopped reporting.",
    "cancelled": "This run was cancelled.",
    "stopped": "This run stopped early.",
}


def name_of(run: Run) -> str:
    plain = "Rerun" if run.kind == "rerun" else "One case" if run.cases == 1 else "Test cases"
    name = wording.shortened(" · ".join(filter(None, [run.label, run.suite])), 70) or plain
    return f"{name} · {wording.shortened(run.question, 60)}" if run.question else f"{name} ({run.cases:,})"


def started(app: App, run: Run) -> str:
    """To the second, since one turn is often rerun twice in a minute."""
    return f"{wording.date_and_time(run.created_at, app.work.zone)}:{run.created_at:%S}"


def pickers(
    app: App, runs: Sequence[Run], fits: Callable[[Run], bool] = lambda run: True
) -> tuple[Run, str | None]:
    """The run, and the base: another run's id, production, or None for each case's previous result.

    Unless the address names a run, it is the one that was open last or else the newest, of those that `fits`.
    """
    known = {run.id: run for run in runs}
    last, last_base = st.session_state.get("open_run", (None, None))
    # Looked up in `runs`, since the organisation or the source may have changed.
    if not url.get("run") and last in known and fits(known[last]):
        url.put(run=last, base=url.get("base") or (last_base if last_base in (PRODUCTION, *known) else None))
    wanted = url.get("run") or next(filter(fits, runs), runs[0]).id
    run = known.get(wanted) or known.setdefault(wanted, app.work.run_summary(wanted))
    # Pinned, so that a colleague's newer run does not take this one's place.
    url.put(run=run.id)
    st.session_state["open_run"] = run.id, url.get("base")

    def describe(id: str) -> str:
        if (other := known.get(id)) is None:
            return "what production answered" if id == PRODUCTION else f"run {id}"
        return f"{name_of(other)} · {started(app, other)}"

    url.select(
        "run",
        "Run",
        list(known),
        describe=describe,
        clears=(*_CLEARS, "base"),
        label_visibility="collapsed",
        width=640 if run.kind == "rerun" else 400,
    )
    if run.kind == "rerun":
        return run, None
    base = url.select(
        "base",
        "Against",
        [PRODUCTION, *(other.id for other in runs if other.id != run.id and other.kind != "rerun")],
        none="Against each case's previous reply",
        describe=lambda id: f"Against {describe(id)}",
        clears=_CLEARS,
        label_visibility="collapsed",
        width=310,
    )
    return run, base


def comparison_of(app: App, run: Run, base: str | None, *, histories: bool = False) -> Comparison:
    key = (base, histories, run.id, run.state, run.ok, run.errors)
    return app.cached(lambda: app.work.compare(base, run.id, histories=histories), "comparison", *key)


def no_runs(app: App) -> None:
    title = f"Nothing has been replayed yet{' for this organisation alone' if app.work.store.org else ''}."
    html.show("empty", title, "Rerun a thumbs-down, or run a suite of test cases.")
    with controls.row():
        navigation.link("issues", "Go to the thumbs-down")
        navigation.link("cases", "Go to the test cases")


@st.fragment(run_every=0.4)
def progress(app: App, run: Run) -> None:
    """Only polls: the run's own process does the work, also when this tab is closed."""
    with attempt():
        run = app.work.run_summary(run.id)
        if run.state != "running":
            st.rerun()
        # While errors are sent again they still count as answered, and would fill the bar.
        count, errors = (run.ok, 0) if run.answered >= run.total else (run.answered, run.errors)
        failed = f", {wording.counted(errors, 'error')}" if errors else ""
        text = "Asking the agent…" if run.total == 1 else f"{count:,} of {run.total:,} answered{failed}"
        st.progress(min(1.0, count / run.total), text)
        with controls.row():
            if st.button("Cancel", disabled=app.locked):
                app.work.cancel(run.id)
                st.toast("Nothing more is sent. Replies under way are still saved.")
            html.show(
                "quiet", "You can close this tab: the run goes on, and each reply is saved as it arrives."
            )


@st.fragment(run_every=2)
def _await_change(app: App, run: Run) -> None:
    """A worker that was only cut off from the database comes back."""
    with suppress(EvalcoreError):
        if app.work.run_summary(run.id) != run:
            st.rerun()


def ending(app: App, run: Run) -> None:
    """How a run ended, if not well, and how to go on from there."""
    if run.state == "interrupted":
        _await_change(app, run)
    missing = run.unsent
    if not (missing or run.errors or run.note):
        return
    text = [_ENDINGS.get(run.state, "")] if missing else []
    text += [f"{missing:,} of {run.total:,} were not sent."] * bool(missing)
    text += [f"{wording.counted(run.errors, 'replay')} gave no reply."] * bool(run.errors)
    with controls.row():
        html.notice("warning", " ".join(text) or "This run is done.", run.note)
        resume = bool(missing) and st.button("Resume", type="primary", disabled=app.locked)
        again = bool(run.errors) and st.button("Rerun the errors", disabled=app.locked)
    if resume or again:
        with attempt():
            app.work.resume(run.id, errors=again, background=True)
            st.rerun()
