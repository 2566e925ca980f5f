"""Draws logged text exactly as logged. It passes through a template that escapes it, never through Markdown."""

from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any, Literal

import jinja2
import streamlit as st

from evalcore.display import wording

_FOLDER = Path(__file__).with_name("markup")


@cache
def _macros() -> dict[str, Callable[..., str]]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals["w"] = wording
    modules = [vars(environment.get_template(name).module) for name in environment.list_templates(["html"])]
    return {name: macro for module in modules for name, macro in module.items()}


@cache
def _source(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _render(macro: str, *values: Any, **named: Any) -> str:
    # As entities, line ends survive Streamlit's tidying of indentation.
    return str(_macros()[macro](*values, **named)).strip().replace("\r", "&#13;").replace("\n", "&#10;")


def dress_page() -> None:
    st.html(f"<style>{_source('style.css')}</style>")
    script(_source("page.js"))


def script(code: str) -> None:
    """Runs in the browser, and again whenever `code` changes. It is not escaped."""
    st.html(f'<span class="ec-unseen"></span><script>{code}</script>', unsafe_allow_javascript=True)


def show(macro: str, *values: Any, **named: Any) -> None:
    st.html(_render(macro, *values, **named))


def notice(level: Literal["ok", "note", "warning", "problem"], text: str, remedy: str | None = None) -> None:
    show("notice", level, text, remedy)


def pickable(
    key: str, macro: str, *values: Any, on_pick: Callable[[str], object] | None = None, **named: Any
) -> str | None:
    """Like `show`, and gives the id of the `data-pick` element that was just clicked.

    An id, unlike a row's position, still means the same thing after the list has changed.
    """
    component = st.components.v2.component("pickable", js=_source("pickable.js"), isolate_styles=False)

    def picked() -> None:
        if on_pick and (id := st.session_state[key].get("pick")) is not None:
            on_pick(str(id))

    def ticked_changed() -> None:
        boxes = st.session_state[key].get("ticks") or {}
        kept = dict.fromkeys(ticked(key), True) | boxes
        st.session_state[f"{key}_ticked"] = [id for id, is_ticked in kept.items() if is_ticked]

    data = {"html": _render(macro, *values, **named), "ticked": list(ticked(key))}
    result = component(key=key, data=data, on_pick_change=picked, on_ticks_change=ticked_changed)
    return None if result.get("pick") is None else str(result["pick"])


def ticked(key: str) -> Collection[str]:
    """The ids whose boxes are ticked in a list, on any of its pages."""
    return tuple(st.session_state.get(f"{key}_ticked", ()))


def untick(key: str) -> None:
    st.session_state.pop(f"{key}_ticked", None)
