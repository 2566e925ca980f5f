"""Conversations as real chatbots log them, made up in such a way that the truth about every row is known."""

import random
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

TABLES = """
create table messages (id {id} primary key, conversation_id text, role text, text text, created_at timestamptz);
create table ai_call_logs (
    id {id} primary key, message_id {id}, user_message text, response_text text, intent text, created_at timestamptz,
    conversation_id text, person_name text, department text);
create table ai_feedback (id {id} primary key, message_id {id}, rating text, user_id text, created_at timestamptz);
grant select on messages, ai_call_logs, ai_feedback to service_role;
"""
MAPPING = '[messages]\nagent = ["assistant"]\ncolumns = { from_self = "role" }\n'
START = datetime(2026, 6, 1, tzinfo=UTC)
STOCK = "Sorry, I could not find anything about that."


@dataclass
class Call:
    id: str
    intent: str
    question: str
    history: list
    logged_reply: str
    conversation: str


@dataclass
class Vote:
    """One that counts. `call` is None where the agent wrote no log."""

    id: str
    rating: str
    call: Call | None
    question: str
    history: list
    reply: str


@dataclass
class Truth:
    calls: list = field(default_factory=list)
    votes: list = field(default_factory=list)
    rows: dict = field(default_factory=lambda: {"messages": [], "ai_call_logs": [], "ai_feedback": []})


def conversations(seed, how_many, id_type):
    chance, truth, numbers = random.Random(seed), Truth(), count(1)

    def new_id():
        return str(uuid.UUID(int=chance.getrandbits(128)) if id_type == "uuid" else next(numbers))

    for number in range(how_many):
        # Only ids that count up can order rows of the same time.
        pauses = [1, 1, 5, 40, 7200] + [0] * (0 if id_type == "uuid" else chance.choice([0, 3, 100]))
        talk = _Conversation(chance, truth, new_id, f"talk {number}", pauses)
        for _ in range(chance.choice([1, 2, 3, 9])):
            chance.choice(
                [talk.plain, talk.stock, talk.regenerated, talk.overlapping, talk.bubbles, talk.unlogged]
            )()
    return truth


class _Conversation:
    def __init__(self, chance, truth, new_id, name, pauses):
        self.chance, self.truth, self.new_id, self.name, self.pauses = chance, truth, new_id, name, pauses
        self.now, self.said = START + timedelta(hours=chance.randrange(100)), []

    def plain(self):
        self.answer(self.ask())

    def stock(self):
        self.answer(self.ask(), [STOCK], logged=self.chance.random() < 0.7)

    def regenerated(self):
        question = self.ask()
        for _ in range(self.chance.choice([2, 3])):
            self.answer(question)

    def overlapping(self):
        questions = [self.ask() for _ in range(self.chance.choice([2, 3]))]
        for question in self.chance.sample(questions, len(questions)):
            self.answer(question)

    def bubbles(self):
        self.answer(self.ask(), [self.sentence() for _ in range(self.chance.choice([2, 3]))])

    def unlogged(self):
        self.answer(self.ask(), logged=False)

    def ask(self):
        self.backstage("system")
        text, history = self.sentence(), self.said[:]
        return self.say("user", text), text, history

    def answer(self, question, texts=None, logged=True):
        asked, words, history = question
        chance, texts, replies, call = self.chance, texts or [self.sentence()], [], None
        for text in texts:
            self.backstage("tool")
            replies.append(self.say("assistant", text))
        if logged:
            whole = chance.choice(["\n\n".join(texts)] * 3 + [texts[0] + "\n", texts[-1]])
            intent = chance.choice(["leave", "payroll", "pension", None])
            call = Call(self.new_id(), intent or "(no intent)", words, history, whole, self.name)
            self.truth.calls.append(call)
            self.add(
                "ai_call_logs",
                id=call.id,
                message_id=chance.choice([asked, asked, replies[0], replies[-1]]),
                user_message=words,
                response_text=whole,
                intent=intent,
                conversation_id=self.name,
                person_name=f"Asker in {self.name}",
                department="Sales",
            )
        for reply, text in zip(replies, texts, strict=True):
            # A log that holds the rated bubble among the others has the whole reply.
            shown = call.logged_reply if call and text in call.logged_reply else text
            for rater in chance.sample(["a", "b", "c", None], chance.choice([0, 1, 1, 3])):
                for rating in chance.choices(
                    ["negative", "positive", None], [3, 2, 1], k=chance.choice([1, 1, 3])
                ):
                    id = self.add("ai_feedback", message_id=reply, rating=rating, user_id=rater)
                if rating:
                    self.truth.votes.append(Vote(id, rating, call, words, history, shown))

    def backstage(self, role):
        if self.chance.random() < 0.3:
            self.add("messages", conversation_id=self.name, role=role, text='{"not": "for people"}')

    def say(self, role, text):
        self.said.append((role, text))
        return self.add("messages", conversation_id=self.name, role=role, text=text)

    def sentence(self):
        return f"This is sentence {self.chance.getrandbits(40)} of {self.name}."

    def add(self, table, **row):
        self.now += timedelta(seconds=self.chance.choice(self.pauses))
        self.truth.rows[table].append(row := {"id": self.new_id(), "created_at": self.now} | row)
        return row["id"]
