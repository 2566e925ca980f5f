"""Filters and the open item live in the address, so that a link can be shared."""

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote

import streamlit as st

from evalcore.ui import html

# What depends on a filter, and so goes when the filter changes.
POSITION = ("page", "after", "open", "theme", "fix")


def get(name: str) -> str | None:
    return st.query_params.get(name) or None


def put(**params: str | None) -> None:
    """One step in the browser's history. None removes a parameter."""
    given = st.query_params.to_dict() | params
    merged = {name: value for name, value in given.items() if value is not None}
    if merged != st.query_params.to_dict():
        st.query_params.from_dict(merged)
    kept = st.session_state.setdefault("sticky", {})
    kept |= {name: value for name, value in params.items() if name in kept}


def clear(**keep: str | None) -> None:
    st.query_params.clear()
    st.session_state.pop("sticky", None)
    put(**keep)


def sticky(*names: str) -> dict[str, str]:
    """Parameters that follow the visitor from page to page, unless the address gives one of them."""
    kept = st.session_state.setdefault("sticky", {})
    if any(name in st.query_params for name in names):
        kept |= {name: get(name) for name in names}
    else:
        put(**{name: kept.setdefault(name, None) for name in names})
    return {name: kept[name] for name in names if kept[name]}


def opened(kind: str, listed: Sequence[str]) -> str | None:
    """The open item: the address's, else the last one of this kind if it is still listed, else the first.

    It is written into the address, so that an item that arrives later does not take its place.
    """
    last = st.session_state.get(f"last_open_{kind}")
    item = get("open") or (last if last in listed else next(iter(listed), None))
    st.session_state[f"last_open_{kind}"] = item
    put(open=item)
    return item


def select(
    name: str,
    label: str,
    options: Sequence[str],
    *,
    none: str | None = None,
    describe: Callable[[str], str] = str,
    clears: Sequence[str] = (),
    free: bool = False,
    **looks: Any,
) -> str | None:
    """A select box of ids, which `describe` shows as plain text. `none` labels the choice of nothing."""
    value = get(name)
    labels = {"": none} if none else {}
    labels |= {option: describe(option) for option in (*options, value) if option}
    st.selectbox(
        label, accept_new_options=free, **_choice(name, value or "", _distinct(labels), clears), **looks
    )
    return value


def segments(
    name: str, label: str, options: Mapping[str, str], *, clears: Sequence[str] = (), **looks: Any
) -> str:
    """A row of buttons; the first is the default. Their labels are Markdown, so never a user's text."""
    if get(name) not in options:
        put(**{name: None})
    value = get(name) or next(iter(options))
    looks |= {"label_visibility": "collapsed", "required": True}
    st.segmented_control(label, **_choice(name, value, options, clears), **looks)
    return value


def text(name: str, label: str, *, clears: Sequence[str] = (), **looks: Any) -> str:
    value = get(name) or ""
    looks |= {"label_visibility": "collapsed", "icon": ":material/search:"}
    st.text_input(label, **_wired(name, f"url_{name}", value, clears), **looks)
    return value


def preference(name: str) -> str | None:
    """A choice that this browser keeps between visits."""
    stored = st.context.cookies.get(f"evalcore_{name}")
    kept: dict[str, str] = st.session_state.get("preferences", {})
    return kept.get(name, unquote(stored) if isinstance(stored, str) else None)


def prefer(name: str, value: str) -> None:
    st.session_state.setdefault("preferences", {})[name] = value


def browser_id() -> str:
    """Tells this browser from others where nobody signs in. One with a name but no id has judged under that name."""
    known = preference("browser") or preference("reviewer") or secrets.token_hex(16)
    prefer("browser", known)
    return known


def write_cookies() -> None:
    lines = [
        "document.cookie = "
        + json.dumps(f"evalcore_{name}={quote(value, safe='')}; max-age=31536000; path=/; samesite=strict")
        for name, value in st.session_state.get("preferences", {}).items()
    ]
    # Always drawn, so that what follows it on the page keeps its place.
    html.script(";".join(lines))


def _distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Numbers the labels that repeat: Rerun, Rerun #2."""
    plain = set(labels.values())
    ids: dict[str, str] = {}
    for id, label in labels.items():
        shown, number = label, 1
        while shown in ids or (number > 1 and shown in plain):
            number += 1
            shown = f"{label} #{number}"
        ids[shown] = id
    return {id: shown for shown, id in ids.items()}


def _choice(name: str, value: str, labels: Mapping[str, str], clears: Sequence[str]) -> dict[str, Any]:
    """The browser answers with a label, so other labels make another widget: each reads only its own."""
    key = f"url_{name}_{hash(tuple(labels.items()))}"
    shown = {"options": list(labels), "format_func": lambda id: labels.get(id, id)}
    return shown | _wired(name, key, value, clears)


def _wired(name: str, key: str, value: str, clears: Sequence[str]) -> dict[str, Any]:
    """The address is the truth, also after the browser's Back: the widget is set from it on every run."""

    def changed() -> None:
        put(**dict.fromkeys(clears) | {name: st.session_state[key] or None})

    st.session_state[key] = value
    return {"key": key, "on_change": changed}
