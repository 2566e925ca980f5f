"""Filters and the open item live in the address, so that a link can be shared."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

import streamlit as st

from evalcore.ui import html

EVERYTHING = ("*",)


def get(name: str) -> str | None:
    return st.query_params.get(name) or None


def put(**params: str | None) -> None:
    """One step in the browser's history. None removes a parameter."""
    merged = {name: value for name, value in (st.query_params.to_dict() | params).items() if value}
    if merged != st.query_params.to_dict():
        st.query_params.from_dict(merged)
    kept = st.session_state.setdefault("sticky", {})
    kept |= {name: value for name, value in params.items() if name in kept}


def clear() -> None:
    st.query_params.clear()
    st.session_state.pop("sticky", None)


def sticky(*names: str) -> dict[str, str]:
    """Parameters that follow the visitor from page to page, unless the address gives one of them."""
    kept = st.session_state.setdefault("sticky", {})
    if any(map(get, names)):
        kept |= {name: get(name) for name in names}
    else:
        put(**{name: kept.setdefault(name, None) for name in names})
    return {name: kept[name] for name in names if kept[name]}


def select(
    name: str,
    label: str,
    options: Sequence[str],
    *,
    none: str | None = None,
    default: str | None = None,
    describe: Callable[[str], str] = str,
    clears: Sequence[str] = (),
    free: bool = False,
    **looks: Any,
) -> str | None:
    """A select box, which shows its options as plain text. `none` labels the choice of nothing."""
    value = get(name) or default
    choices = list(dict.fromkeys([*([""] if none else []), *options, *filter(None, [value])]))
    st.selectbox(
        label,
        choices,
        format_func=lambda option: describe(option) if option else none or "",
        accept_new_options=free,
        **_wired(name, value or "", clears),
        **looks,
    )
    return value


def segments(
    name: str, label: str, options: Mapping[str, str], *, clears: Sequence[str] = (), **looks: Any
) -> str:
    """A row of buttons; the first is the default. Their labels are Markdown, so never a user's text."""
    value = given if (given := get(name) or "") in options else next(iter(options))
    looks |= {"label_visibility": "collapsed", "required": True}
    st.segmented_control(
        label, list(options), format_func=options.__getitem__, **_wired(name, value, clears), **looks
    )
    return value


def text(name: str, label: str, *, clears: Sequence[str] = (), **looks: Any) -> str:
    value = get(name) or ""
    looks |= {"label_visibility": "collapsed", "icon": ":material/search:"}
    st.text_input(label, **_wired(name, value, clears), **looks)
    return value


def preference(name: str) -> str | None:
    """A choice that this browser keeps between visits."""
    stored = st.context.cookies.get(f"evalcore_{name}")
    kept: dict[str, str] = st.session_state.get("preferences", {})
    return kept.get(name, unquote(stored) if isinstance(stored, str) else None)


def prefer(name: str, value: str) -> None:
    st.session_state.setdefault("preferences", {})[name] = value


def write_cookies() -> None:
    lines = [
        "document.cookie = "
        + json.dumps(f"evalcore_{name}={quote(value, safe='')}; max-age=31536000; path=/; samesite=strict")
        for name, value in st.session_state.get("preferences", {}).items()
    ]
    # Always drawn, so that what follows it on the page keeps its place.
    html.script(";".join(lines))


def _wired(name: str, value: str, clears: Sequence[str]) -> dict[str, Any]:
    """The address is the truth, also after the browser's Back: the widget is set from it on every run."""
    key = f"url_{name}"

    def changed() -> None:
        gone = list(st.query_params) if clears == EVERYTHING else clears
        put(**dict.fromkeys(gone) | {name: st.session_state[key] or None})

    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": changed}
