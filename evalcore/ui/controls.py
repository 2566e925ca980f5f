"""Controls that several pages share."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.display import wording
from evalcore.errors import InputError
from evalcore.models.selection import Selection
from evalcore.models.window import Window
from evalcore.scope import DEFAULT_DAYS
from evalcore.ui import html, navigation, url
from evalcore.ui.session import App

_T = TypeVar("_T")

PAGE_SIZE = 50


def heading(title: str) -> DeltaGenerator:
    """The title, and a row beside it for the page's controls."""
    row = st.container(horizontal=True, vertical_alignment="center", key="heading")
    row.title(title, anchor=False, width="content")
    return row.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")


def row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center")


def window_picker(app: App) -> Window:
    """The last 30 days, unless the visitor chose otherwise here or on another page."""
    # All time is a choice of the call logs alone.
    if (given := url.sticky("days", "from", "to")) in ({}, {"days": "all"}):
        # Written out, so that Back can return to it from another window.
        given = {"days": str(DEFAULT_DAYS)}
        url.put(**given)
    return _picker(app, given, str(DEFAULT_DAYS)) or Window.ending(app.work.today(), DEFAULT_DAYS)


def window_or_all_time(app: App) -> Window | None:
    return _picker(app, st.query_params.to_dict(), "all")


def _picker(app: App, given: dict[str, str], default: str) -> Window | None:
    today = app.work.today()
    choice = "range" if "from" in given or "to" in given else given.get("days", default)
    window: Window | None
    try:
        if choice == "range":
            window = Window(date.fromisoformat(given["from"]), date.fromisoformat(given["to"]))
        else:
            window = None if choice == "all" else Window.ending(today, int(choice))
    except (KeyError, ValueError):
        raise InputError("The dates in this address are not usable.", "Clear the filters.") from None

    def show(days: str | None, dates: Sequence[date] = ()) -> None:
        first, last = map(str, dates) if dates else (None, None)
        url.put(**dict.fromkeys(url.POSITION), **{"days": days, "from": first, "to": last})

    def chosen() -> None:
        shown = window or Window.ending(today, DEFAULT_DAYS)
        picked = st.session_state["window"]
        show(None, (shown.first, shown.last)) if picked == "range" else show(picked)

    def dated() -> None:
        if len(dates := st.session_state[dates_key]) == 2:
            show(None, dates)

    options = {"all": "All time"} if default == "all" else {}
    options |= {days: f"{days} days" for days in ("7", "30", "90")} | {"range": "Dates"}
    st.session_state["window"] = choice if choice in options else "range"
    looks: dict[str, Any] = {"label_visibility": "collapsed"}
    st.segmented_control(
        "Window",
        list(options),
        format_func=options.__getitem__,
        key="window",
        on_change=chosen,
        required=True,
        **looks,
    )
    if window and st.session_state["window"] == "range":
        dates_key = f"dates_{window}"
        limits = min(window.first, date(2000, 1, 1)), max(window.last, today)
        st.date_input(
            "Dates", (window.first, window.last), *limits, key=dates_key, on_change=dated, width=220, **looks
        )
    return window


def told_apart(names: Sequence[str]) -> Callable[[str], str]:
    """For a select box, which cuts off the end of a long name: names that begin alike lose their middle."""
    short = wording.short_names(names, 26)
    return lambda name: name if short.get(name) in (None, wording.shortened(name, 26)) else short[name]


def no_calls(app: App) -> None:
    imported = app.work.source == "imported"
    said = "No logs have been imported." if imported else "They show here once your agent logs them."
    html.show("empty", "There are no calls yet.", said)
    navigation.link("connection", "Import your logs" if imported else "See which tables are read")


def page_number(total: int | None = None) -> int:
    given = url.get("page") or ""
    number = int(given) if given.isascii() and given.isdecimal() and len(given) < 7 else 0
    return number if total is None else min(number, max(0, (total - 1) // PAGE_SIZE))


def page_of(items: Sequence[_T]) -> Sequence[_T]:
    start = page_number(len(items)) * PAGE_SIZE
    return items[start : start + PAGE_SIZE]


def pager(total: int) -> None:
    if total <= PAGE_SIZE:
        return
    number = page_number(total)
    start, end = number * PAGE_SIZE, min(total, (number + 1) * PAGE_SIZE)
    with row():
        html.show("quiet", f"{start + 1:,} to {end:,} of {total:,}")
        for label, target, possible in (
            ("Previous", number - 1, start > 0),
            ("Next", number + 1, end < total),
        ):
            turn = {"page": str(target), "open": None}
            st.button(label, disabled=not possible, on_click=url.put, kwargs=turn, size="small")


def untick_on_change(app: App, key: str, chosen: Selection) -> None:
    """Ticks end with their source, organisation and filters, so that no button acts on what is out of sight."""
    view = app.work.source, app.work.store.org, chosen
    if st.session_state.get(f"{key}_view") != view:
        st.session_state[f"{key}_view"] = view
        html.untick(key)


def open_item(id: str) -> None:
    url.put(open=id)
