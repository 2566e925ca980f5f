"""The built-in agent: intent routing, retrieval, a system prompt and a completion."""

import time
from dataclasses import dataclass

from evalcore.agents.language_model import LanguageModel
from evalcore.agents.library import Library, read_articles
from evalcore.agents.words import language_of, sounds_like_follow_up
from evalcore.errors import AgentBusyError, AgentError, InputError, ModelBusyError, ModelError
from evalcore.models.turns import AgentReply, AgentRequest, Document, LogParams, Message
from evalcore.settings import Settings

_INSTRUCTIONS = (
    "Answer briefly, in the language of the question, from the passages below. "
    "If they do not hold the answer, say so."
)
_DOCUMENTS_PER_TURN = 3
_QUOTED = {"en": "{text}\n\nQuoted from “{title}”.", "nl": "{text}\n\nGeciteerd uit “{title}”."}
_NOTHING_FOUND = {
    "en": "I'm sorry, I couldn't find anything about that in the documents I have.",
    "nl": "Sorry, daar kan ik in mijn documenten niets over vinden.",
}


@dataclass(frozen=True)
class Pipeline:
    """Every step before the language model. `routes` picks the intent; `library` is searched within it."""

    routes: Library
    library: Library
    instructions: str = _INSTRUCTIONS

    def quote(self, request: AgentRequest) -> AgentReply:
        """The best passage as the reply, with the prompt that a model would be given."""
        question = request.inbound_text
        subject = self._subject(request)
        language = language_of(question)
        intent = next((article.intent for article, _ in self.routes.search(subject)), None)
        found = [hit for hit in self.library.search(subject) if hit[0].intent == intent][:_DOCUMENTS_PER_TURN]
        passages = [(article.title, article.passage_for(question, language).text) for article, _ in found]
        quotes = (_QUOTED[language].format(title=title, text=text) for title, text in passages)
        return AgentReply(
            reply=next(quotes, _NOTHING_FOUND[language]),
            log_params=LogParams(
                intent=intent,
                system_prompt="\n\n".join(
                    [self.instructions, *(f"[{title}]\n{text}" for title, text in passages)]
                ),
                retrieved=[Document(id=a.id, title=a.title, score=round(score, 2)) for a, score in found],
            ),
        )

    def _subject(self, request: AgentRequest) -> str:
        """A follow-up such as "And next year?" is about the last question that stood by itself."""
        question = request.inbound_text
        if self._stands_alone(question):
            return question
        earlier = (
            message.content for message in reversed(request.override_history) if message.role == "user"
        )
        return next((f"{text} {question}" for text in earlier if self._stands_alone(text)), question)

    def _stands_alone(self, question: str) -> bool:
        return not sounds_like_follow_up(question) and bool(self.routes.search(question))


class BuiltinAgent:
    """Has no side effects. Without a model it quotes the passage that it retrieved."""

    def __init__(self, pipeline: Pipeline, model: LanguageModel | None, version: str) -> None:
        self._pipeline = pipeline
        self._model = model
        self._version = version

    async def open(self) -> str | None:
        return self._version

    async def answer(self, request: AgentRequest) -> AgentReply:
        started = time.perf_counter()
        quoted = self._pipeline.quote(request)
        reply, params = quoted.reply, quoted.log_params
        if self._model:
            messages = [*request.override_history, Message(role="user", content=request.inbound_text)]
            try:
                completion = await self._model.complete(params.system_prompt or "", messages)
            except ModelError as error:
                failure = AgentBusyError if isinstance(error, ModelBusyError) else AgentError
                raise failure(error.cause, error.remedy) from None
            reply = completion.text
            params = params.model_copy(update={"model": completion.model, "total_tokens": completion.tokens})
        latency = round((time.perf_counter() - started) * 1000)
        return AgentReply(reply=reply, log_params=params.model_copy(update={"latency_ms": latency}))

    async def close(self) -> None:
        if self._model:
            await self._model.close()


def replay_model(settings: Settings) -> LanguageModel | None:
    """Without retries, which would count as latency, and with so long a time-out that only the run's applies."""
    return LanguageModel(settings, timeout=3600, retries=0) if settings.model else None


def builtin_agent(settings: Settings) -> BuiltinAgent:
    if settings.documents is None:
        raise InputError(
            "The built-in agent has no documents to answer from.",
            "Set EVALCORE_DOCUMENTS to a folder of .md or .txt files, with a subfolder for each intent.",
        )
    library = Library(read_articles(settings.documents.expanduser()))
    return BuiltinAgent(Pipeline(routes=library, library=library), replay_model(settings), version="builtin")
