"""The transport for a Supabase project, through its API."""

import re
import time
from typing import Any

import httpx
from postgrest import APIError
from supabase import ClientOptions, SupabaseException, create_client

from evalcore.debug_log import log, timed
from evalcore.errors import InputError, RequestRefusedError, StoreError, StoreUnavailableError
from evalcore.store.transport import CONNECTIONS, SECRET_KEY, SILENCE_SECONDS, SilenceError, Slots, explained

_CHECK_URL = (
    "Check that SUPABASE_URL is the project's URL (https://….supabase.co), and that it is not paused."
)
# An SQLSTATE, Supabase Lite's stand-in for one, or a code of PostgREST's other than those for a bad token.
_DATABASE_ERROR = re.compile(rb'"code"\s*:\s*"([0-9A-Z]{5}|SUP|PGRST(?!30)\d{3})"')
_DIRECT = "Connect with EVALCORE_DATABASE_URL, which does not pass through the gateway."
_CLOCK_RETRY_SECONDS = (0.25, 1, 2)


class _ClockAheadError(StoreUnavailableError):
    """The gateway's clock can be ahead of the API's, which then refuses its token before any SQL runs."""


class RpcTransport:
    def __init__(self, url: str, key: str) -> None:
        self._key = key.strip()
        if self._key.startswith("sb_publishable_"):
            raise InputError("SUPABASE_KEY is a publishable key, which may not read the logs.", SECRET_KEY)
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("SUPABASE_KEY holds a character that no key has.", SECRET_KEY)
        # HTTP/2, the default, drops connections that threads share.
        self._http = httpx.Client(
            timeout=SILENCE_SECONDS,
            limits=httpx.Limits(max_connections=CONNECTIONS),
            event_hooks={"response": [_raise_gateway_errors]},
        )
        self._slots = Slots()
        self._address_checked = False
        options = ClientOptions(httpx_client=self._http, auto_refresh_token=False, persist_session=False)
        try:
            # The client appends /rest/v1 itself.
            self._client = create_client(url.rstrip("/").removesuffix("/rest/v1"), self._key, options)
        except (SupabaseException, ValueError):
            raise InputError("SUPABASE_URL is not a URL.", _CHECK_URL) from None

    def call(self, function: str, args: str) -> Any:
        with timed(f"database {function} (Supabase API)"), self._slots.take():
            # No conversation is sent to an address that has not shown to be the right one.
            if not self._address_checked:
                if self._post("evalcore_hello", "") != {"evalcore": True}:
                    raise _not_supabase()
                self._address_checked = True
            return self._post(function, args)

    def close(self) -> None:
        self._http.close()

    def _post(self, function: str, args: str) -> Any:
        for seconds in _CLOCK_RETRY_SECONDS:
            try:
                return self._post_once(function, args)
            except _ClockAheadError:
                time.sleep(seconds)
        return self._post_once(function, args)

    def _post_once(self, function: str, args: str) -> Any:
        try:
            answer = self._client.rpc(function, {"args": args}).execute().data
        except APIError as error:
            message = str(error.message).replace(self._key, "…")
            raise explained(str(error.code), message, str(error.details), error.hint) from None
        except httpx.TimeoutException:
            raise SilenceError from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise StoreUnavailableError("The Supabase project cannot be reached.", _CHECK_URL) from None
        except ValueError:
            answer = None
        if not isinstance(answer, dict | list):
            raise _not_supabase()
        return answer


def _raise_gateway_errors(response: httpx.Response) -> None:
    """An error of the gateway or of another site has only its HTTP status, which the client would drop."""
    if response.is_success:
        return
    status, code = response.status_code, _DATABASE_ERROR.search(response.read())
    log.debug("Supabase API answered HTTP %d %s", status, code[1].decode() if code else "")
    if code:
        return
    if status == 401 and b"issued at future" in response.content:
        raise _ClockAheadError(
            "Supabase's gateway and its API disagree about the time.", "Try again in a moment."
        )
    if status == 402:
        raise StoreError("The Supabase project is restricted (HTTP 402).", "See its usage and billing.")
    if status == 413:
        raise RequestRefusedError("Supabase's gateway finds this request too large.", _DIRECT)
    if status == 403 and "html" in response.headers.get("content-type", ""):
        raise RequestRefusedError(
            "A firewall before Supabase refused this request, perhaps for its text.", _DIRECT
        )
    if status in (401, 403):
        raise StoreError("Supabase does not accept SUPABASE_KEY; it may be mistyped or revoked.", SECRET_KEY)
    if status >= 500 or status == 429:
        raise StoreUnavailableError(f"The Supabase project answered HTTP {status}.", _CHECK_URL)
    raise _not_supabase(f" (HTTP {status})")


def _not_supabase(detail: str = "") -> StoreError:
    return StoreError(f"What answers at SUPABASE_URL is not a Supabase API{detail}.", _CHECK_URL)
