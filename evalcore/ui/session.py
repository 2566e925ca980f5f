"""The one way for a page to get at the data: check who is asking, then open the store."""

import logging
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

import streamlit as st

from evalcore.debug_log import log_traceback
from evalcore.display.colours import Colours
from evalcore.errors import EvalcoreError, SetupNeededError
from evalcore.settings import load_settings
from evalcore.store.status import Status
from evalcore.ui import html, navigation, url, warm
from evalcore.ui.access import account_menu, admit, stop_if_signed_out
from evalcore.workspace import Workspace

_T = TypeVar("_T")

CACHE_SECONDS = 60
_ALL_ORGANISATIONS = "All organisations"


def _log_page_error(record: logging.LogRecord) -> bool:
    if record.exc_info and record.exc_info[1]:
        log_traceback("a page", record.exc_info[1])
    return True


# Streamlit reports here what a page, fragment, dialog or callback raised, however the app was started.
logging.getLogger("streamlit.error_util").addFilter(_log_page_error)


@st.cache_resource(ttl=CACHE_SECONDS, max_entries=40, show_spinner=False)
def _cached(key: Hashable, _load: Callable[[], Any]) -> tuple[Any, float]:
    return _load(), time.time()


@st.cache_resource(
    ttl=5 * CACHE_SECONDS, max_entries=40, show_spinner=False, validate=lambda status: status.newest_call
)
def _status(key: Hashable, _workspace: Workspace) -> Status:
    return _workspace.status(choices=True)


@dataclass
class App:
    _work: Workspace
    loaded_at: list[float] = field(default_factory=list)

    @property
    def work(self) -> Workspace:
        # Dialogs, fragments and callbacks run without the page's own check.
        stop_if_signed_out()
        return self._work

    @cached_property
    def status(self) -> Status:
        return _status(self._scope, self.work)

    @cached_property
    def colours(self) -> Colours:
        return Colours(self.status.intents)

    @property
    def locked(self) -> bool:
        """A viewer's buttons are greyed out; the workspace would refuse them too."""
        return not self.work.may_edit

    def cached(self, load: Callable[[], _T], *key: Hashable, usable: Callable[[_T], object] = bool) -> _T:
        """Shared for a minute by all who look at the same source and organisation.

        A cached value that is not `usable` is loaded again, so that no page says "nothing" when there is by now.
        """
        asked_at, entry = time.time(), ((self._scope, key), load)
        with st.spinner("Loading…"):
            value, loaded_at = _cached(*entry)
            if loaded_at < asked_at and not usable(value):
                _cached.clear(*entry)
                value, loaded_at = _cached(*entry)
        self.loaded_at.append(loaded_at)
        return cast(_T, value)

    def show_age(self) -> None:
        """Call it after the page's last `cached`."""
        seconds = time.time() - min(self.loaded_at, default=time.time())
        age = "just now" if seconds < 5 else f"{seconds:.0f} s ago"
        options: dict[str, Any] = {"icon": ":material/refresh:", "type": "tertiary", "size": "small"}
        st.button(f"Loaded {age}", key="refresh", help="Refresh", on_click=forget_cached, **options)

    @property
    def _scope(self) -> Hashable:
        return self.work.source, self.work.store.org, hash(self.work.settings)


def forget_cached() -> None:
    _cached.clear()
    _status.clear()


@contextmanager
def page(title: str, *, needs_store: bool = True) -> Iterator[App]:
    """Every page's frame. Nothing is drawn or read for a visitor who is not let in."""
    navigation.ensure_navigation()
    st.set_page_config(page_title=f"{title} · evalcore")
    html.dress_page()
    try:
        settings = load_settings()
    except EvalcoreError as error:
        # It names the setting, never its value, so it may be shown before sign-in.
        html.notice("problem", error.cause, error.remedy)
        st.stop()
    visitor = admit(settings)
    # On every page, also one that is about all organisations, so that a reload there keeps the choice.
    url.sticky("org")
    strip = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right")
    source, scope = strip.container(), strip.container(width="content")
    with strip:
        account_menu(visitor)
    try:
        with st.spinner("Opening the database. The first start takes a few seconds more…"):
            app = App(warm.shared_workspace(settings).acting(visitor.name, may_edit=visitor.may_edit))
        if needs_store:
            with scope:
                app = App(app.work.acting(visitor.name, org=_organisation(app)))
    except EvalcoreError as error:
        _show_page_failure(error, title)
        st.stop()
    url.browser_id()
    url.write_cookies()
    with source:
        if app.work.source == "demo":
            html.show("banner", "Demo data", "The company and its people are made up.")
        elif app.work.source == "imported":
            html.show("banner", "Imported logs", "A local copy. No database is connected.")
    if message := st.session_state.pop("toast", None):
        st.toast(message)
    try:
        yield app
    except EvalcoreError as error:
        _show_page_failure(error, title)


@contextmanager
def attempt() -> Iterator[None]:
    """Show a failure in place, and leave the rest of the page standing."""
    try:
        yield
    except EvalcoreError as error:
        html.notice("problem", error.cause, error.remedy)


@contextmanager
def callback() -> Iterator[None]:
    """For what a widget does before the page runs. Its failure is shown by the next `show_failure`."""
    try:
        yield
    except EvalcoreError as error:
        st.session_state["failure"] = error


def show_failure() -> None:
    # Always a container, so that what follows it on the page keeps its place.
    with st.container(), attempt():
        if error := st.session_state.pop("failure", None):
            raise error


def done(message: str) -> None:
    """End an action that changed something. `message` is Markdown, so it never holds a user's text."""
    st.session_state["toast"] = message
    _cached.clear()
    st.rerun()


def _organisation(app: App) -> str | None:
    if app.work.store.org:
        url.put(org=None)
        return None
    chosen, known = url.get("org"), app.status.organisations
    if chosen or len(known) > 1:
        # All organisations is written out too, so that Back can return to it.
        url.put(org=chosen or "")
        style: dict[str, Any] = {"label_visibility": "collapsed", "width": 240}
        clears = (*url.POSITION, "run", "base")
        url.select("org", "Organisation", known, none=_ALL_ORGANISATIONS, clears=clears, free=True, **style)
    return chosen


def _show_page_failure(error: EvalcoreError, title: str) -> None:
    html.notice("problem", error.cause, error.remedy)
    if isinstance(error, SetupNeededError):
        warm.reopen()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Try again", icon=":material/refresh:", on_click=forget_cached)
        if set(st.query_params) - {"org"}:
            st.button("Clear the filters", on_click=url.clear, kwargs={"org": url.get("org")})
        if title != "Connection":
            navigation.link("connection", "Check the connection")
