"""A team's agent behind a URL: GET is the handshake, POST is one turn."""

import asyncio
import json
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import aiohttp
from yarl import URL

from evalcore.agents.replies import checked_reply
from evalcore.agents.secrecy import excerpt, public_address
from evalcore.errors import AgentBusyError, AgentDownError, AgentError, InputError
from evalcore.models.turns import AgentReply, AgentRequest
from evalcore.settings import Settings

HANDSHAKE_SECONDS = 10.0
MAX_ANSWER_BYTES = 2_000_000

_CHECK_ADDRESS = "Check that the agent is running and that EVALCORE_AGENT is its address."
_CHECK_TOKEN = "Set EVALCORE_AGENT_TOKEN to the token that the agent expects."
_CHECK_LOGS = "Look in the agent's own logs for the reason."
_DOWN = {401: _CHECK_TOKEN, 403: _CHECK_TOKEN, 404: _CHECK_ADDRESS, 502: _CHECK_ADDRESS, 503: _CHECK_ADDRESS}


@dataclass(frozen=True)
class _Response:
    status: int
    text: str
    retry_after: str


class HttpAgent:
    """Sends each turn exactly once, since a request that failed may still have reached the agent."""

    def __init__(self, url: str, settings: Settings) -> None:
        self._url = _checked_url(url)
        self._headers = _authorization(self._url, settings)
        self._name = f"The agent at {public_address(url)}"
        self._settings = settings
        self._session: aiohttp.ClientSession | None = None

    async def open(self) -> str | None:
        self._session = aiohttp.ClientSession(
            # Node closes idle connections after 5 s; a POST sent as that happens would be lost.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=self._headers,
        )
        try:
            return await self._handshake()
        except BaseException:
            await self.close()
            raise

    async def answer(self, request: AgentRequest) -> AgentReply:
        response = await self._send("POST", request.model_dump(by_alias=True))
        if not 200 <= response.status < 300:
            raise self._failure(response)
        if (body := _json(response.text)) is None:
            raise AgentError(
                f"{self._name} did not answer with JSON{self._quoted_body(response)}.",
                'Check that EVALCORE_AGENT is the agent itself, and have it answer {"reply": "…"}.',
            )
        return checked_reply(body)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _handshake(self) -> str | None:
        try:
            async with asyncio.timeout(HANDSHAKE_SECONDS):
                response = await self._send("GET")
        except TimeoutError:
            raise AgentDownError(
                f"{self._name} did not answer the handshake within {HANDSHAKE_SECONDS:g} s.", _CHECK_ADDRESS
            ) from None
        no_side_effects = self._settings.agent_has_no_side_effects
        # An agent that knows only POST answers a GET with any of these.
        post_only = (400, 404, 405, 415, 422, 500, 501) if no_side_effects else (405, 501)
        succeeded = 200 <= response.status < 300
        if not succeeded and response.status not in post_only:
            raise self._failure(response)
        body = _json(response.text)
        handshake = body if succeeded and isinstance(body, dict) else {}
        if succeeded and response.text.lstrip().startswith("<") and not no_side_effects:
            raise AgentError(
                f"{self._name} answered with a web page, and not with an agent's handshake.",
                "Set EVALCORE_AGENT to the agent's own endpoint, not to its site or a sign-in page. "
                'It answers a GET with {"dryRun": true}.',
            )
        if handshake.get("dryRun") is not True and not no_side_effects:
            raise AgentError(
                f"{self._name} does not promise a dry run, so a replay could file leave or send messages.",
                'Have it honour dryRun and answer a GET with {"dryRun": true}, or set '
                "EVALCORE_AGENT_HAS_NO_SIDE_EFFECTS=true if it never changes anything.",
            )
        version = handshake.get("version")
        return None if version is None else excerpt(str(version), self._settings)

    async def _send(self, method: str, body: object = None) -> _Response:
        if self._session is None:
            raise RuntimeError("open() must succeed before anything is sent.")
        try:
            async with self._session.request(method, self._url, json=body, allow_redirects=False) as response:
                text = (await self._read(response)).decode("utf-8-sig", errors="replace")
                return _Response(response.status, text, response.headers.get("Retry-After", ""))
        except aiohttp.ClientConnectorError as error:
            reason = excerpt(str(error), self._settings)
            raise AgentDownError(f"{self._name} cannot be reached ({reason}).", _CHECK_ADDRESS) from None
        except aiohttp.ClientError as error:
            raise AgentError(
                f"{self._name} broke off or garbled its answer ({type(error).__name__}).", _CHECK_LOGS
            ) from None

    async def _read(self, response: aiohttp.ClientResponse) -> bytearray:
        body = bytearray()
        async for chunk in response.content.iter_chunked(65_536):
            body += chunk
            if len(body) > MAX_ANSWER_BYTES:
                raise AgentError(
                    f"{self._name} answered with more than {MAX_ANSWER_BYTES / 1e6:g} MB.",
                    "Have it leave large values, such as whole documents, out of its answer.",
                )
        return body

    def _failure(self, response: _Response) -> AgentError:
        cause = f"{self._name} answered HTTP {response.status}{self._quoted_body(response)}."
        if response.status == 429:
            return AgentBusyError(cause, "Run fewer cases at a time.", _seconds(response.retry_after))
        if response.status in _DOWN:
            return AgentDownError(cause, _DOWN[response.status])
        if 300 <= response.status < 400:
            return AgentError(cause, "Redirects are not followed: set EVALCORE_AGENT to the final address.")
        return AgentError(cause, _CHECK_LOGS)

    def _quoted_body(self, response: _Response) -> str:
        words = excerpt(response.text, self._settings)
        return f": “{words}”" if words else ""


def _checked_url(text: str) -> URL:
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    if not url.host:
        raise InputError("EVALCORE_AGENT is not a valid URL.", "Write it as https://host/path.")
    return url


def _authorization(url: URL, settings: Settings) -> dict[str, str]:
    if settings.agent_token is None:
        return {}
    token = settings.agent_token.get_secret_value().strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError("EVALCORE_AGENT_TOKEN holds a character that HTTP cannot carry.", _CHECK_TOKEN)
    if url.user or url.password:
        raise InputError(
            "EVALCORE_AGENT holds a user or password, and EVALCORE_AGENT_TOKEN is set too.",
            "Keep one of them.",
        )
    return {"Authorization": f"Bearer {token}"}


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _seconds(retry_after: str) -> float | None:
    """Retry-After holds either a number of seconds or a date."""
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(0.0, mktime_tz(date) - time.time()) if date and date[0] < 10_000 else None
