"""The transport for a Supabase project, through its API."""

from typing import Any

import httpx
from postgrest import APIError
from supabase import ClientOptions, SupabaseException, create_client

from evalcore.errors import EvalcoreError, InputError, StoreError, StoreUnavailableError
from evalcore.store.transport import SECRET_KEY, STATEMENT_SECONDS, explained

_CHECK_URL = (
    "Check that SUPABASE_URL is the project's URL (https://….supabase.co), and that it is not paused."
)


class RpcTransport:
    def __init__(self, url: str, key: str) -> None:
        self._key = key.strip()
        if self._key.startswith("sb_publishable_"):
            raise InputError("SUPABASE_KEY is a publishable key, which may not read the logs.", SECRET_KEY)
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("SUPABASE_KEY holds a character that no key has.", SECRET_KEY)
        # HTTP/2, the default, drops connections that threads share.
        self._http = httpx.Client(
            timeout=httpx.Timeout(2 * STATEMENT_SECONDS, connect=STATEMENT_SECONDS),
            limits=httpx.Limits(max_connections=3),
        )
        options = ClientOptions(httpx_client=self._http, auto_refresh_token=False, persist_session=False)
        try:
            # The client appends /rest/v1 itself.
            self._client = create_client(url.rstrip("/").removesuffix("/rest/v1"), self._key, options)
        except (SupabaseException, ValueError):
            raise InputError("SUPABASE_URL is not a URL.", _CHECK_URL) from None

    def call(self, function: str, args: str) -> Any:
        try:
            answer = self._client.rpc(function, {"args": args}).execute().data
        except APIError as error:
            raise self._explained(error) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = (
                "did not answer in time" if isinstance(error, httpx.TimeoutException) else "cannot be reached"
            )
            raise StoreUnavailableError(f"The Supabase project {reason}.", _CHECK_URL) from None
        except ValueError:
            answer = None
        if not isinstance(answer, dict | list):
            raise StoreError("What answers at SUPABASE_URL is not a Supabase API.", _CHECK_URL)
        return answer

    def close(self) -> None:
        self._http.close()

    def _explained(self, error: APIError) -> EvalcoreError:
        # An answer that is not PostgREST's own has its HTTP status as the code, and its body as the details.
        code, message = str(error.code or ""), str(error.message or "").replace(self._key, "…")
        if code in ("401", "403") or code.startswith("PGRST30") or "api key" in message.lower():
            return StoreError(
                "Supabase does not accept SUPABASE_KEY; it may be mistyped or revoked.", SECRET_KEY
            )
        if len(code) == 3 and code.isdecimal():
            failure = StoreUnavailableError if code >= "500" or code == "429" else StoreError
            return failure(f"The Supabase project answered HTTP {code}.", _CHECK_URL)
        return explained(code, message, error.details, error.hint)
