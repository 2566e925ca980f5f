"""Made-up staff talk to version 1 of the assistant, and rate it by whether it used the right document."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product
from random import Random
from typing import Any
from uuid import UUID

from evalcore.agents.builtin import Pipeline
from evalcore.agents.library import read_articles
from evalcore.agents.words import Language
from evalcore.demo.agent import DOCUMENTS, in_production
from evalcore.demo.script import Topic, read_script
from evalcore.models.turns import AgentRequest, LogParams, Message

Row = dict[str, Any]

_SUBJECTS_A_CONVERSATION = {1: 74, 2: 20, 3: 5.4, 8: 0.6}


@dataclass(frozen=True)
class _Person:
    id: str
    name: str
    department: str
    language: Language


@dataclass
class Conversation:
    """Its rows in the three log tables, each with `created_at` counted from the conversation's start."""

    id: str
    person: _Person
    days_ago: int
    rows: list[tuple[str, Row]] = field(default_factory=list)
    history: list[Message] = field(default_factory=list)
    length: timedelta = timedelta()

    def wait(self, seconds: float) -> None:
        self.length += timedelta(seconds=seconds)

    def rows_ending_at(self, end: datetime) -> Iterator[tuple[str, Row]]:
        """The rows with real times, the last of them at `end`."""
        for table, row in self.rows:
            yield table, row | {"created_at": end - self.length + row["created_at"]}


class Traffic:
    """Gives the same conversations every time."""

    def __init__(self) -> None:
        self._random = Random(1)
        self._script = read_script()
        self._articles = {article.id: article for article in read_articles(DOCUMENTS)}
        self._pipelines: dict[str, Pipeline] = {}
        self._org_id = self._new_id()
        self._people = [
            _Person(
                self._new_id(),
                f"{first} {last}",
                self._random.choice(self._script.departments),
                "nl" if self._chance(0.3) else "en",
            )
            for first, last in product(self._script.first_names, self._script.last_names)
        ]

    def conversation(self, days_ago: int) -> Conversation:
        talk = Conversation(self._new_id(), self._random.choice(self._people), days_ago)
        topics = self._script.topics
        [count] = self._random.choices([*_SUBJECTS_A_CONVERSATION], [*_SUBJECTS_A_CONVERSATION.values()])
        for topic in dict.fromkeys(
            self._random.choices(range(len(topics)), [t.weight for t in topics], k=count)
        ):
            self._discuss(talk, topics[topic])
        return talk

    def _discuss(self, talk: Conversation, topic: Topic) -> None:
        language = talk.person.language
        question = self._random.choice(topic.questions[language])
        helped = self._turn(talk, topic, self._typed(talk, question))
        others = [wording for wording in topic.questions[language] if wording != question]
        if helped and self._chance(0.5):
            self._turn(talk, topic, self._random.choice(topic.follow_ups[language]))
        elif not helped and topic.document and self._chance(0.3):
            self._turn(talk, topic, self._random.choice(others))

    def _typed(self, talk: Conversation, question: str) -> str:
        if self._chance(0.2):
            return question.lower()
        if not talk.history and self._chance(0.25):
            return self._random.choice(self._script.greetings[talk.person.language]) + question
        return question

    def _turn(self, talk: Conversation, topic: Topic, question: str) -> bool:
        """Ask, log and perhaps rate. Says whether the right document was used."""
        release, model = in_production(talk.days_ago)
        if release.name not in self._pipelines:
            self._pipelines[release.name] = release.pipeline([*self._articles.values()])
        request = AgentRequest(conversation_id=talk.id, inbound_text=question, override_history=talk.history)
        answer = self._pipelines[release.name].quote(request)
        facts = answer.log_params
        # Made up: without a model the real figure is under a millisecond.
        latency = round(self._random.lognormvariate(6.7 if model == "demo-mini" else 7.1, 0.3))

        talk.wait(self._random.uniform(10, 70))
        question_id = self._say(talk, Message(role="user", content=question))
        talk.wait(latency / 1000)
        reply_id = self._say(talk, Message(role="assistant", content=answer.reply))
        # Now and then a log is lost, as in production.
        if not self._chance(0.006):
            self._add(
                talk,
                "ai_call_logs",
                message_id=question_id,
                conversation_id=talk.id,
                user_message=question,
                response_text=answer.reply,
                intent=facts.intent,
                agent=release.name,
                model=model,
                latency_ms=latency,
                person_id=talk.person.id,
                person_name=talk.person.name,
                department=talk.person.department,
                system_prompt=facts.system_prompt,
                retrieved=json.dumps([document.model_dump() for document in facts.retrieved or []]),
            )
        helped = bool(facts.retrieved and facts.retrieved[0].id == topic.document)
        if self._chance(0.3 if helped else 0.55):
            pleased = self._chance(0.95 if helped else 0.05)
            if self._chance(0.02):
                self._rate(talk, reply_id, "negative" if pleased else "positive")
            if pleased:
                self._rate(
                    talk, reply_id, "positive", self._maybe(0.1, self._script.praise[talk.person.language])
                )
            else:
                comment = self._complaint(topic, talk.person.language, helped)
                self._rate(talk, reply_id, "negative", comment, self._diagnosis(topic, facts))
        return helped

    def _complaint(self, topic: Topic, language: Language, helped: bool) -> str | None:
        if helped:
            return self._maybe(0.3, self._script.grumbles[language])
        return self._maybe(0.55, topic.comments.get(language, []) * 2 + self._script.complaints[language])

    def _diagnosis(self, topic: Topic, facts: LogParams) -> str | None:
        wanted = self._articles.get(topic.document or "")
        used = facts.retrieved[0] if facts.retrieved else None
        if wanted is None:
            fault = "no_document"
        elif facts.intent and facts.intent != wanted.intent:
            fault = "wrong_intent"
        elif used is None:
            fault = "nothing_retrieved"
        else:
            fault = "right_document" if used.id == wanted.id else "wrong_document"
        text = self._maybe(0.82, self._script.diagnoses[fault])
        return text and text.format(
            intent=facts.intent, wanted=wanted and wanted.title, used=used and used.title
        )

    def _say(self, talk: Conversation, message: Message) -> str:
        talk.history.append(message)
        from_self = message.role == "assistant"
        return self._add(talk, "messages", conversation_id=talk.id, from_self=from_self, text=message.content)

    def _rate(
        self,
        talk: Conversation,
        reply_id: str,
        rating: str,
        comment: str | None = None,
        why: str | None = None,
    ) -> None:
        talk.wait(self._random.uniform(4, 40))
        self._add(talk, "ai_feedback", message_id=reply_id, rating=rating, comment=comment, auto_analysis=why)

    def _add(self, talk: Conversation, table: str, **columns: object) -> str:
        row_id = self._new_id()
        talk.rows.append(
            (table, {"id": row_id, "org_id": self._org_id, "created_at": talk.length, **columns})
        )
        return row_id

    def _new_id(self) -> str:
        return str(UUID(int=self._random.getrandbits(128), version=4))

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _maybe(self, probability: float, lines: list[str]) -> str | None:
        return self._random.choice(lines) if self._chance(probability) else None
