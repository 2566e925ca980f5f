"""The counting and history rules again, in plain Python that shares nothing with the product."""

from collections import defaultdict
from datetime import timedelta
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Amsterdam")


def day_of(row):
    return row["created_at"].astimezone(ZONE).date()


def age(row):
    return row["created_at"], row["id"]


class Recount:
    def __init__(self, traffic, org=None):
        self.traffic, self.org = traffic, org
        self.messages = {message["id"]: message for message in traffic.messages}
        self.talks, self.logs = defaultdict(list), defaultdict(list)
        for message in sorted(traffic.messages, key=lambda m: (m["created_at"], m["from_self"], m["id"])):
            self.talks[message["conversation_id"]].append(message)
        self.calls = [
            call
            for call in traffic.calls
            if not (call["conversation_id"] or "").startswith(("eval-", "rerun-"))
            and call["id"] not in traffic.returned_logs
            and org in (None, self.org_of(call))
        ]
        for call in self.calls:
            if call["message_id"]:
                self.logs[call["message_id"]].append(call)

    def org_of(self, row):
        return row["org_id"] or self.messages.get(row["message_id"], {}).get("org_id")

    def before(self, message):
        talk = self.talks[message["conversation_id"]]
        return talk[: talk.index(message)]

    def question_of(self, message_id):
        message = self.messages.get(message_id)
        if message is None or not message["from_self"]:
            return message
        return next((m for m in reversed(self.before(message)) if not m["from_self"]), None)

    def turn_of(self, message):
        """Its question and the replies up to the next."""
        turns = [[]]
        for other in self.talks[message["conversation_id"]]:
            turns += [] if other["from_self"] else [[]]
            turns[-1].append(other)
        return next(turn for turn in turns if message in turn)

    def log_of(self, feedback):
        """No log of this traffic has a message's text, so only places, intents and times tell."""
        rated = self.messages.get(feedback["message_id"])
        if rated is None or self.org not in (None, rated["org_id"] or self.org):
            named = [feedback["message_id"]]
        else:
            turn = [message["id"] for message in self.turn_of(rated)]
            at = turn.index(rated["id"])
            named = turn[at::-1] + turn[at + 1 :]

        def merit(log):
            away = (
                abs(log["created_at"] - rated["created_at"]) if rated and rated["from_self"] else timedelta()
            )
            return log["intent"] is not None, -away, log["created_at"] <= feedback["created_at"], age(log)

        return next((max(self.logs[id], key=merit) for id in named if self.logs[id]), None)

    def ratings(self):
        """Newest first, each with its `log` and `intent`."""
        newest = {row["message_id"] or row["id"]: row for row in sorted(self.traffic.feedback, key=age)}
        found = []
        for row in sorted(newest.values(), key=age, reverse=True):
            log = self.log_of(row)
            if self.org in (None, self.org_of(row) or (log and self.org_of(log))):
                intent = (log["intent"] or "(no intent)") if log else "(unmatched)"
                found.append(row | {"log": log, "intent": intent})
        return found

    def history(self, message_id):
        """All of it; None where the turn's question is unknown."""
        question = self.question_of(message_id)
        return question and [
            ("assistant" if message["from_self"] else "user", message["text"])
            for message in self.before(question)
            if (message["text"] or "").strip()
        ]
