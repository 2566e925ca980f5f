"""Keeps secrets out of messages that repeat an address or another program's words."""

import json
import re
from base64 import b64encode
from urllib.parse import quote, unquote, unquote_plus

from evalcore.models.base import storable
from evalcore.settings import Settings

_EXCERPT_LENGTH = 300
# Strict about the host, so that a password with a stray / or # in it cannot pass for one.
_URL = re.compile(
    r"(?P<scheme>https?://)(?:(?P<login>[^/?#]*)@)?"
    r"(?P<host>(?:\[[^]]*\]|[^/?#:]*)(?::\d+)?)(?:/(?P<path>[^?#]*))?"
    r"(?:\?(?P<query>[^#]*))?(?:#.*)?",
    re.I,
)


def public_address(url: str) -> str:
    """An http(s) URL's scheme, host and port. Any other part may be a secret, as a webhook's path is."""
    if not (parts := _URL.fullmatch(url)):
        return "(not a valid URL)"
    return parts["scheme"] + parts["host"] + ("/***" if parts["path"] else "")


def excerpt(text: str, settings: Settings) -> str:
    """The start of another program's text, on one line, with every secret of the settings masked."""
    for secret in sorted(_secrets(settings), key=len, reverse=True):
        text = text.replace(secret, "***")
    line = " ".join(storable(text).split())
    return line if len(line) <= _EXCERPT_LENGTH else line[:_EXCERPT_LENGTH] + "…"


def _secrets(settings: Settings) -> set[str]:
    keys = (settings.agent_token, settings.openai_api_key, settings.supabase_key, settings.database_url)
    secrets = [key.get_secret_value() for key in keys if key]
    for url in (settings.agent, settings.openai_base_url):
        if not (parts := _URL.fullmatch(url or "")):
            continue
        if parts["login"]:
            user, _, password = parts["login"].partition(":")
            secrets += [password or user, b64encode(unquote(f"{user}:{password}").encode()).decode()]
        if path := (parts["path"] or "").rstrip("/"):
            # A short segment such as "leave" is masked only within the whole path: it may be an ordinary word.
            segments = re.split("[/;=]", path)
            secrets += [f"/{path}", *(s for s in segments if re.match(r".{8}|(?=.*\d).{4}", s))]
        if query := parts["query"]:
            # Masking the "2" of ?v=2 would garble every message.
            secrets += [query, *(value for value in re.findall("=([^&]*)", query) if len(value) > 3)]
    plain = {read(secret) for secret in secrets for read in (str, unquote, unquote_plus)}
    return {form for text in plain for form in (text, quote(text, safe=""), json.dumps(text)[1:-1]) if form}
