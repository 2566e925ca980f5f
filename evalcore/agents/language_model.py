"""Completions and embeddings from any OpenAI-compatible service. No other module touches `openai`."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import Field, FiniteFloat

from evalcore.agents.secrecy import excerpt
from evalcore.debug_log import timed
from evalcore.errors import ModelBusyError, ModelError
from evalcore.models.base import Model, storable
from evalcore.models.turns import Amount, Message
from evalcore.settings import Settings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_T = TypeVar("_T")

# A token is at least one byte, so these keep within the API's limits in tokens without a tokenizer.
MAX_TEXT_BYTES = 8_000
MAX_BATCH_BYTES = 300_000
# Gemini takes no more.
MAX_BATCH_TEXTS = 100

_CHECK_SERVICE = "Check OPENAI_BASE_URL and that the service is running, then try again."
_CHECK_KEY = "Check OPENAI_API_KEY, and that it may use this model."
_CHECK_MODEL = "Check the model's name and OPENAI_BASE_URL."
_TRY_AGAIN = "Try again, or choose another model."
_OTHER_MODEL = "Leave this text out, or choose another model."
_REMEDIES = {
    400: _CHECK_MODEL,
    401: _CHECK_KEY,
    403: _CHECK_KEY,
    404: _CHECK_MODEL,
    429: "Wait a moment, or check the account's quota.",
}
_PROMPT_REFUSED = re.compile("content_filter|content_policy|context_length|maximum context length")
_ROLES_REFUSED = re.compile("alternate|system role|assistant roles", re.I)
# Some chat templates put the opening tag into the prompt, so that the answer has only the closing one.
_THINKING = re.compile(
    r"\A\s*(<(think|thinking|thought)>.*?(</\2>|\Z)|\[THINK].*?\[/THINK]|((?!<think>).)*?</think>)", re.S
)


class PromptRefusedError(ModelError):
    """The service works, and turns this one text away."""


class Completion(Model):
    text: str
    tokens: int | None
    model: str


# The SDK does not validate what a service answers, so the parts that are used are checked here.
class _Part(Model):
    type: str
    text: str = ""


class _ChatMessage(Model):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    def answer(self) -> str:
        """Without the reasoning that came before it."""
        text = self.content or ""
        if isinstance(text, list):
            text = "".join(part.text for part in text if part.type == "text")
        return _THINKING.sub("", text).strip()


class _Choice(Model):
    message: _ChatMessage
    finish_reason: str | None = None


class _Usage(Model):
    total_tokens: Amount | None = None


class _Chat(Model):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None


class _Embedding(Model):
    index: int | None = None
    embedding: list[FiniteFloat] = Field(min_length=1)


class _Embeddings(Model):
    data: list[_Embedding]

    def numbered(self) -> list[tuple[int, list[float]]]:
        """Gemini leaves an index of 0 out, and some services all of them."""
        has_indexes = any(item.index is not None for item in self.data)
        return sorted((e.index or 0 if has_indexes else n, e.embedding) for n, e in enumerate(self.data))


class LanguageModel:
    """Used inside one event loop. Every failure is a `ModelError`; `timeout` holds for each attempt."""

    def __init__(self, settings: Settings, timeout: float = 60, retries: int = 2) -> None:
        self._settings = settings
        self._timeout = timeout
        self._retries = retries
        self._accepts_store = True
        self._needs_alternation = False
        self._client: AsyncOpenAI | None = None

    async def complete(self, system: str, messages: Sequence[Message]) -> Completion:
        model = _required(self._settings.model, "EVALCORE_MODEL")
        turns: list[Any] = [{"role": "system", "content": storable(system)}]
        # A history that was cut may start with a reply, which many chat templates refuse.
        if messages[0].role == "assistant":
            turns.append({"role": "user", "content": "…"})
        turns += [{"role": message.role, "content": storable(message.content)} for message in messages]
        with timed("model completion"), self._explained():
            chat = _Chat.model_validate_json(await self._chat(model, turns))
        message, ending = chat.choices[0].message, chat.choices[0].finish_reason
        if message.refusal:
            raise ModelError(f"The model refused: “{excerpt(message.refusal, self._settings)}”.", _TRY_AGAIN)
        if ending == "content_filter":
            raise PromptRefusedError("The model's answer was stopped by a content filter.", _OTHER_MODEL)
        if ending == "length":
            raise ModelError("The model's answer was cut off at its length limit.", _TRY_AGAIN)
        if not (text := message.answer()):
            raise ModelError("The model answered with no text.", _TRY_AGAIN)
        tokens = chat.usage.total_tokens if chat.usage else None
        return Completion(text=text, tokens=tokens or None, model=chat.model or model)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One vector a text, in order. Only the first 8,000 bytes of a text count."""
        model = _required(self._settings.embedding_model, "EVALCORE_EMBEDDING_MODEL")
        vectors: list[list[float]] = []
        for batch in _batches(texts):
            with timed("model embeddings"), self._explained():
                embeddings = self._connect().embeddings.with_raw_response
                response = await embeddings.create(model=model, input=batch, encoding_format="float")
                items = _Embeddings.model_validate_json(response.content).numbered()
            if [index for index, _ in items] != list(range(len(batch))):
                raise ModelError("The embedding model did not give one vector for each text.", _CHECK_MODEL)
            vectors += [vector for _, vector in items]
        if len({len(vector) for vector in vectors}) > 1:
            raise ModelError("The embedding model gave vectors of different lengths.", _CHECK_MODEL)
        return vectors

    async def close(self) -> None:
        if self._client:
            await self._client.close()
            self._client = None

    async def _chat(self, model: str, turns: list[Any]) -> bytes:
        """If the service refuses `store` or our order of roles, ask again without, and remember that."""
        from openai import APIStatusError, omit

        create = self._connect().chat.completions.with_raw_response.create
        while True:
            accepts_store, alternating = self._accepts_store, self._needs_alternation
            messages = _alternating(turns) if alternating else turns
            try:
                return (
                    await create(model=model, messages=messages, store=False if accepts_store else omit)
                ).content
            except APIStatusError as error:
                status, body = error.status_code, error.response.text
                if accepts_store and status in (400, 422) and re.search(r"\bstore\b", body):
                    self._accepts_store = False
                elif not alternating and status in (400, 422, 500) and _ROLES_REFUSED.search(body):
                    self._needs_alternation = True
                else:
                    raise

    def _connect(self) -> "AsyncOpenAI":
        from openai import AsyncOpenAI

        key, url = self._settings.openai_api_key, self._settings.openai_base_url
        if key is None and url is None:
            raise ModelError(
                "A model is set, but no service for it.",
                "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local one.",
            )
        if self._client is None:
            # The SDK insists on a key, which a local service ignores.
            secret = key.get_secret_value().strip() if key else "none"
            self._client = AsyncOpenAI(
                api_key=secret, base_url=url, timeout=self._timeout, max_retries=self._retries
            )
        return self._client

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import httpx2
        import openai

        try:
            yield
        except openai.APITimeoutError:
            raise ModelError(f"The model did not answer within {self._timeout:g} s.", _TRY_AGAIN) from None
        except openai.APIStatusError as error:
            status, remedy = error.status_code, _REMEDIES.get(error.status_code, _CHECK_SERVICE)
            # The body of a 401 quotes a part of the key.
            quoted = "" if status == 401 else f": “{excerpt(error.response.text, self._settings)}”"
            cause = f"The model's service answered HTTP {status}{quoted}."
            if status == 400 and _PROMPT_REFUSED.search(error.response.text):
                raise PromptRefusedError(cause, _OTHER_MODEL) from None
            raise (ModelBusyError if status == 429 else ModelError)(cause, remedy) from None
        except (openai.OpenAIError, httpx2.InvalidURL):
            raise ModelError("The model's service cannot be reached.", _CHECK_SERVICE) from None
        except UnicodeEncodeError:
            raise ModelError("OPENAI_API_KEY holds a character that HTTP cannot carry.", _CHECK_KEY) from None
        except ValueError:
            raise ModelError("The model's service did not answer in OpenAI's format.", _CHECK_MODEL) from None


def with_model(settings: Settings, use: Callable[[LanguageModel], Awaitable[_T]]) -> _T:
    """Use the model from plain code. It gets a thread of its own, since a notebook's already has a loop."""

    async def session() -> _T:
        model = LanguageModel(settings)
        try:
            return await use(model)
        finally:
            await model.close()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, session()).result()


def _required(model: str | None, variable: str) -> str:
    if model is None:
        raise ModelError(
            f"{variable} is not set, so no text is sent to a model.", "Set it to a model's name."
        )
    return model


def _alternating(turns: list[Any]) -> list[Any]:
    """Joins messages so that user and assistant alternate, without system, as Gemma, Llama 2 and Mistral need."""
    by_role = groupby(turns, key=lambda turn: "user" if turn["role"] == "system" else turn["role"])
    return [{"role": role, "content": "\n\n".join(t["content"] for t in same)} for role, same in by_role]


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        # The API refuses an empty text.
        cut = storable(text[:MAX_TEXT_BYTES]).encode()[:MAX_TEXT_BYTES].strip() or b"-"
        if len(batch) == MAX_BATCH_TEXTS or size + len(cut) > MAX_BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(cut.decode(errors="ignore"))
        size += len(cut)
    if batch:
        yield batch
