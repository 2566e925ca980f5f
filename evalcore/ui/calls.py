"""Searching the call logs."""

from dataclasses import replace
from typing import cast

import streamlit as st

from evalcore.models.calls import Place, SearchPage
from evalcore.models.selection import Selection
from evalcore.models.window import Window
from evalcore.ui import controls, html, url
from evalcore.ui.export import Offer, export_button
from evalcore.ui.session import App
from evalcore.ui.turn import turn_panel

_PLACES = {"question": "Questions", "reply": "Replies", "all": "Both"}


def filters(app: App, window: Window | None) -> Selection:
    with controls.row():
        hint = "Search for words, or paste a call, message or conversation id"
        text = url.text("q", "Search", placeholder=hint, clears=url.POSITION)
        place = url.segments("in", "Search in", _PLACES, clears=url.POSITION)
        intent = url.select(
            "intent",
            "Intent",
            app.status.intents,
            none="All intents",
            describe=controls.told_apart(app.status.intents),
            clears=url.POSITION,
            free=True,
            label_visibility="collapsed",
            width=240,
        )
    chosen = Selection(window, text, cast(Place, place), intent)
    controls.untick_on_change(app, "calls", chosen)
    return chosen


def export(app: App, chosen: Selection) -> None:
    offers: dict[str, Offer] = {"All calls that match": ("calls", chosen)}
    if ticked := html.ticked("calls"):
        offers = {f"The {len(ticked):,} selected": ("calls", replace(chosen, ids=list(ticked))), **offers}
    export_button(app, offers)


def results(app: App, chosen: Selection) -> None:
    after = url.get("after")

    def search() -> SearchPage:
        return app.work.search(
            chosen.text, place=chosen.place, intent=chosen.intent, window=chosen.window, after=after
        )

    found = app.cached(search, "search", chosen, after, usable=lambda found: found.calls)
    opened = url.opened("call", [call.id for call in found.calls])
    if opened is None and chosen == Selection():
        controls.no_calls(app)
        return
    if opened is None:
        hint = "Every word must occur. Try fewer words, the replies too, or a longer window."
        html.show("empty", "No call matches.", hint)
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        html.pickable(
            "calls", "call_list", found.calls, opened, app.work.zone, app.colours, on_pick=controls.open_item
        )
        _pager(after, found)
    with right:
        turn_panel(app, call=opened)


def _pager(after: str | None, found: SearchPage) -> None:
    earlier: dict[str, str | None] = st.session_state.setdefault("page_before", {})
    if found.next:
        earlier[found.next] = after
    with controls.row():
        more = ", and more" if found.next else ""
        html.show("quiet", f"{len(found.calls)} shown{more}, newest first")
        for label, cursor, possible in (
            ("Newer", earlier.get(after or ""), after),
            ("Older", found.next, found.next),
        ):
            turn = {"after": cursor, "open": None}
            st.button(label, disabled=not possible, on_click=url.put, kwargs=turn, size="small")
