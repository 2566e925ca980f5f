"""Who may see the app, and who may change things in it."""

from collections.abc import Callable, Mapping
from typing import NoReturn
from urllib.parse import urlsplit

import streamlit as st
from streamlit import config

from evalcore.models.base import Model
from evalcore.settings import Settings, is_loopback
from evalcore.ui import html

_PROXY_HEADERS = ("forwarded", "via", "x-real-ip", "x-forwarded-")
_OIDC_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
# The provider sends everyone back to the first page, so the tab keeps the link that it came by.
_KEEP_THE_LINK = """
if (location.pathname !== "/" || location.search) sessionStorage.setItem("evalcore_link", location.href);
"""
_FOLLOW_THE_LINK = """{
  const link = sessionStorage.getItem("evalcore_link");
  sessionStorage.removeItem("evalcore_link");
  if (link) location.replace(link);
}"""

# Streamlit signs out one tab. The browser's other tabs would keep the sign-in that they connected with.
_ended_sign_ins: set[str] = set()

_HOW_TO_CONFIGURE = """\
This app can be reached from other machines, so it shows nothing until it knows who is visiting.
Whoever runs it sets `EVALCORE_SIGN_IN` to one of these and starts it again:

- `oidc`: people sign in with your identity provider, named under `[auth]` in `.streamlit/secrets.toml`.
- `proxy`: a proxy in front signs people in and passes their address in `EVALCORE_USER_HEADER`.
- `off`: everyone who can reach the port may read and change everything.

With `oidc` or `proxy`, `EVALCORE_ANALYSTS` and `EVALCORE_VIEWERS` list who is let in.
`docs/deploy.md` has examples.
"""


class Visitor(Model):
    """`name` is None where nobody signs in. A viewer reads and exports; an analyst may also edit."""

    name: str | None
    may_edit: bool


def admit(settings: Settings) -> Visitor:
    """Return the visitor, or draw why there is none and stop the page. Call it before anything else."""
    # Streamlit Community Cloud overrules config.toml on these two.
    config.set_option("client.showErrorDetails", "none")
    config.set_option("browser.gatherUsageStats", False)
    match settings.sign_in:
        case "oidc":
            visitor = _listed(_signed_in_address(settings), settings, _sign_out_button)
            html.script(_FOLLOW_THE_LINK)
            return visitor
        case "proxy":
            return _listed(_forwarded_address(settings), settings)
        case None if not _is_private():
            _stop("Sign-in is not set up", _HOW_TO_CONFIGURE)
    return Visitor(name=None, may_edit=True)


def account_menu(visitor: Visitor) -> None:
    """Show who is signed in and in which role; nothing where nobody signs in."""
    if visitor.name is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        st.text(visitor.name)
        st.caption(
            "Analyst: can replay, edit and judge" if visitor.may_edit else "Viewer: can read and export",
            width="content",
        )
        # A proxy's session is the proxy's to end.
        if st.user.get("is_logged_in"):
            _sign_out_button()


def sign_in_id() -> str:
    """The same in all tabs of one browser, and another after each sign-in."""
    return repr([st.user.get(claim) for claim in ("sub", "iat", "nonce")])


def has_ended(sign_in: str) -> bool:
    return sign_in in _ended_sign_ins


def stop_if_signed_out() -> None:
    """For dialogs, fragments and callbacks, which run without `admit` or before it."""
    if _ended_sign_ins and has_ended(sign_in_id()):
        st.rerun()


def _is_private() -> bool:
    """Whether only this machine can reach the app, as far as the address and this request tell."""
    headers = st.context.headers
    names = [st.get_option("server.address"), urlsplit(f"//{headers.get('Host', 'localhost')}").hostname]
    relayed = any(header.lower().startswith(_PROXY_HEADERS) for header in headers)
    return not relayed and all(name and is_loopback(name) for name in names)


def _signed_in_address(settings: Settings) -> str:
    auth = st.secrets.get("auth") if st.secrets.load_if_toml_exists() else None
    if missing := [key for key in _OIDC_KEYS if not (isinstance(auth, Mapping) and auth.get(key))]:
        _stop(
            "Sign-in is not set up",
            f"The `[auth]` section of `.streamlit/secrets.toml` lacks `{'`, `'.join(missing)}`. "
            "Whoever runs this app completes it and starts the app again; `docs/deploy.md` has an example.",
        )
    if not st.user.get("is_logged_in") or has_ended(sign_in_id()):
        html.script(_KEEP_THE_LINK)
        _stop("Sign in to evalcore", "Use your work account to continue.", action=_sign_in_button)
    address = st.user.get("email")
    if not isinstance(address, str) or not address:
        _stop(
            "Your account has no e-mail address",
            "Access goes by e-mail address. Ask whoever runs this app to have the provider send `email`.",
            action=_sign_out_button,
        )
    # Some providers send the claim as text.
    if str(st.user.get("email_verified", settings.emails_are_verified)).lower() != "true":
        _stop(
            "Your e-mail address is not verified",
            "Verify it with your identity provider and sign in again. If the provider never sends "
            "`email_verified`, whoever runs this app can set `EVALCORE_EMAILS_ARE_VERIFIED`.",
            address,
            _sign_out_button,
        )
    return address


def _forwarded_address(settings: Settings) -> str:
    values = st.context.headers.get_all(settings.user_header)
    # A proxy that adds its value to the visitor's own, in place of replacing it, proves nothing.
    if len(values) != 1 or "," in values[0] or not values[0].strip():
        _stop(
            "The proxy did not say who you are",
            "Open the app through your team's proxy. It must set the header named in "
            "`EVALCORE_USER_HEADER` exactly once, on WebSocket requests too.",
        )
    return values[0].strip()


def _listed(address: str, settings: Settings, way_out: Callable[[], None] | None = None) -> Visitor:
    person = _folded(address)
    domain = [b"@" + person.partition(b"@")[2]] if b"@" in person else []
    # A person's own entry goes before their domain's, so one viewer can be named in a domain of analysts.
    for entry in (person, *domain):
        for names, may_edit in ((settings.analysts, True), (settings.viewers, False)):
            if entry in _folded(names or "").replace(b",", b" ").split():
                return Visitor(name=person.decode(), may_edit=may_edit)
    return _stop(
        "You do not have access",
        "Ask whoever runs this app to add this address to `EVALCORE_ANALYSTS` or `EVALCORE_VIEWERS`.",
        address,
        way_out,
    )


def _folded(text: str) -> bytes:
    # Bytes fold ASCII only; str.lower would turn a look-alike such as the Kelvin sign into a plain k.
    return text.encode(errors="replace").lower()


def _sign_in_button() -> None:
    st.button("Sign in", type="primary", on_click=st.login, width="stretch")


def _sign_out_button() -> None:
    st.button("Sign out", icon=":material/logout:", on_click=_sign_out, key="sign_out")


def _sign_out() -> None:
    if st.user.get("is_logged_in"):
        _ended_sign_ins.add(sign_in_id())
    st.logout()


def _stop(
    title: str, explanation: str, address: str | None = None, action: Callable[[], None] | None = None
) -> NoReturn:
    st.space("large")
    with st.container(horizontal_alignment="center"), st.container(border=True, width=520):
        st.header(title, anchor=False)
        if address:
            st.text(address)
        st.markdown(explanation)
        if action:
            action()
    st.stop()
