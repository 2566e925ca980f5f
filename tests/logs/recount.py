"""The counting and history rules again, in plain Python that shares nothing with the product."""

from collections import defaultdict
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

    def log_of(self, feedback):
        question = self.question_of(feedback["message_id"])
        logs = self.logs[feedback["message_id"]] or (self.logs[question["id"]] if question else [])
        return max(logs, key=lambda log: (log["intent"] is not None, age(log)), default=None)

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
