"""The pages, and moving between them."""

from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import Page

from evalcore.ui import url

_LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8").strip()
# A page's address is its file's name, as it is for a deep link that arrives before the navigation is known.
_PAGES = {
    "overview": ("Overview", "monitoring"),
    "issues": ("Issues", "thumb_down"),
    "calls": ("Call logs", "search"),
    "cases": ("Test cases", "checklist"),
    "compare": ("Compare", "compare_arrows"),
    "review": ("Review", "balance"),
    "connection": ("Connection", "cable"),
}


def navigation() -> Page:
    # Without an icon of its own the tab would get the page's, which is fetched from Google.
    st.set_page_config(page_icon=_LOGO, layout="wide")
    st.logo(_LOGO, size="large")
    st.session_state["navigated"] = True
    pages = [
        st.Page(script(name), title=title, icon=f":material/{icon}:", default=name == "overview")
        for name, (title, icon) in _PAGES.items()
    ]
    return st.navigation(pages, position="top")


def ensure_navigation() -> None:
    """The server's first deep link runs the page's file alone; this sends it through app.py."""
    if "navigated" not in st.session_state:
        navigation()
        st.rerun()


def script(name: str) -> str:
    return f"pages/{name}.py"


def go(name: str, **params: str | None) -> NoReturn:
    st.switch_page(script(name), query_params=_address(params))


def link(name: str, label: str, **params: str | None) -> None:
    st.page_link(script(name), label=label, icon=":material/arrow_forward:", query_params=_address(params))


def _address(params: dict[str, str | None]) -> dict[str, str]:
    """With the organisation, for a link that is copied or opened in another tab."""
    return {key: value for key, value in ({"org": url.get("org")} | params).items() if value}
