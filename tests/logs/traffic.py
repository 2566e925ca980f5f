"""Seeded traffic in every awkward shape that the counting rules speak of."""

import random
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

ORGS = ["aaaaaaaa-0000-4000-8000-000000000001", "bbbbbbbb-0000-4000-8000-000000000002"]
INTENTS = ["leave"] * 5 + ["payroll"] * 3 + ["pension", "België", None]
# Amsterdam's clocks go forward on 29 March.
START, DAYS = datetime(2026, 3, 10, tzinfo=UTC), 30


@dataclass
class Traffic:
    messages: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    feedback: list = field(default_factory=list)
    returned_logs: set = field(default_factory=set)

    def load(self, team):
        team.insert("messages", *self.messages)
        team.insert("ai_call_logs", *self.calls)
        team.insert("ai_feedback", *self.feedback)
        team.sql(
            "insert into evalcore.replay_logs (log_id) select unnest(%s::text[])", list(self.returned_logs)
        )
        team.sql("analyze messages, ai_call_logs, ai_feedback")
        return self


def random_traffic(seed, conversations, strays=0.03):
    """`strays` is the share of ratings that may name another organisation than their message."""
    chance, traffic = random.Random(seed), Traffic()

    def add(table, at, org, **row):
        row |= {"id": str(uuid.UUID(int=chance.getrandbits(128))), "created_at": at}
        table.append(row | {"org_id": org if chance.random() < 0.7 else None})
        return row["id"]

    def soon(at):
        # Coarse steps make ties, and land on midnight itself.
        return at + timedelta(minutes=chance.choice([0, 0, 0.25, 30, 30, 60, 600]))

    def say(at, org, conversation, from_self):
        text = chance.choice([f"message {len(traffic.messages)}"] * 8 + ["", " \n", None])
        return add(traffic.messages, at, org, conversation_id=conversation, from_self=from_self, text=text)

    def log(at, org, conversation, message):
        number, kind = len(traffic.calls), chance.random()
        call = add(
            traffic.calls,
            soon(at),
            org,
            message_id=message,
            intent=chance.choice(INTENTS),
            user_message=f"question {number}",
            response_text=f"reply {number}",
            retrieved=[{"title": title} for title in chance.choices("ABC", k=chance.randint(0, 3))],
            conversation_id=chance.choice(
                ["eval-1", "rerun-2"] if kind < 0.06 else [conversation] * 4 + [None]
            ),
        )
        if kind > 0.97:
            traffic.returned_logs.add(call)

    def rate(at, org, message):
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            add(
                traffic.feedback,
                at := soon(at),
                org if chance.random() >= strays else chance.choice(ORGS),
                message_id=message,
                rating=chance.choice(["negative"] * 10 + ["positive"] * 10 + ["meh"]),
                auto_analysis=chance.choice([None, "", " \n", f"diagnosis {len(traffic.feedback)}"]),
            )

    for _ in range(conversations):
        conversation, org = str(uuid.UUID(int=chance.getrandbits(128))), chance.choice(ORGS)
        at = START + timedelta(hours=chance.randrange(24 * DAYS))
        for _ in range(chance.choice([1, 1, 2, 2, 3, 12])):
            question = say(at := soon(at), org, conversation, chance.random() < 0.05)
            replies = [
                say(at := soon(at), org, conversation, True) for _ in range(chance.choice([0, 1, 1, 1, 2]))
            ]
            for _ in range(chance.choice([0, 1, 1, 1, 1, 2, 3])):
                log(at, org, conversation, chance.choice([question] * 5 + replies * 2 + [None]))
            if chance.random() < 0.8:
                unknown = str(uuid.UUID(int=chance.getrandbits(128)))
                rate(at, org, chance.choice(replies * 12 + [question, None, unknown]))
    return traffic
