"""One turn, with its conversation and the two things to do with it."""

import streamlit as st

from evalcore.display import wording
from evalcore.models.calls import LoggedTurn
from evalcore.models.log_fields import FEEDS
from evalcore.ui import controls, html, navigation, runs
from evalcore.ui.session import App, attempt

_MOST_RERUNS = 6


def turn_panel(app: App, *, call: str | None = None, feedback: str | None = None) -> None:
    with attempt():
        turn = app.work.turn(call=call, feedback=feedback)
        # Keyed by the turn, so that a click still on its way never lands on another one.
        key, disabled = f"{call}_{feedback}", app.locked or not turn.question
        with controls.row():
            rerun = st.button(
                "Rerun", f"rerun_{key}", type="primary", icon=":material/replay:", disabled=disabled
            )
            save = st.button(
                "Save as test case", f"save_{key}", icon=":material/bookmark_add:", disabled=disabled
            )
            if turn.conversation_id:
                navigation.link("calls", "Whole conversation", q=turn.conversation_id)
        with attempt():
            if rerun:
                navigation.go("compare", run=app.work.rerun_turns([turn], background=True).run)
            if save:
                save_turn(app, call=call, feedback=feedback)
        html.show("turn", turn)
        _reruns(app, turn, feedback)
        _details(app, turn)


def save_turn(app: App, *, call: str | None, feedback: str | None) -> None:
    saved = app.work.add_cases(calls=[call] if call else [], feedback=[feedback] if feedback else [])
    with controls.row():
        html.notice(
            "ok", "Saved as a test case, with its history." if saved.added else "This already is a test case."
        )
        navigation.link("cases", "Open the case", open=saved.cases[0].id)


def _reruns(app: App, turn: LoggedTurn, feedback: str | None) -> None:
    if reruns := app.work.runs(kind="rerun", call=turn.call_id, feedback=feedback, limit=_MOST_RERUNS):
        with controls.row():
            for run in reruns:
                navigation.link("compare", f"Rerun of {runs.started(app, run)}", run=run.id, open=run.item)


def _details(app: App, turn: LoggedTurn) -> None:
    logged = turn.production
    with st.expander("Documents, prompt and details"):
        if logged.retrieved is not None:
            html.show("retrieved", logged.retrieved)
        if logged.system_prompt:
            html.show("labelled", "System prompt", logged.system_prompt)
        details = {
            "When": wording.date_and_time(turn.created_at, app.work.zone),
            "Intent": logged.intent,
            "Person": turn.person_name,
            "Department": turn.department,
            "Agent": logged.agent_version,
            "Model": logged.model,
            "Latency": None if logged.agent_latency_ms is None else wording.duration(logged.agent_latency_ms),
            "Tokens": logged.tokens,
            "Call id": turn.call_id or "No log matches this rating.",
            "Feedback id": turn.rating and turn.rating.id,
            "Conversation id": turn.conversation_id,
        }
        html.show("facts", details.items())
        if absent := [column for column in app.status.absent if column in FEEDS]:
            html.show("quiet", f"Left out, because your tables have no such column: {', '.join(absent)}.")
