"""Who is judging. Where nobody signs in, each browser is one reviewer, and a name is only a label."""

from dataclasses import replace

import streamlit as st

from evalcore.ui import url
from evalcore.ui.session import App, callback


def reviewing(app: App) -> App:
    if app.work.user:
        return app
    return App(replace(app.work, user=url.preference("reviewer") or None, browser=url.browser_id()))


def ask_name(app: App) -> None:
    def named() -> None:
        url.prefer("reviewer", st.session_state["reviewer"].strip())
        with callback():
            reviewing(app).work.sign_verdicts()

    if not app.work.user:
        st.text_input(
            "Your name",
            url.preference("reviewer") or "",
            key="reviewer",
            max_chars=80,
            placeholder="Your name (optional)",
            label_visibility="collapsed",
            on_change=named,
            disabled=app.locked,
            width=180,
        )
