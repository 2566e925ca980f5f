import asyncio
import random
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import psycopg
import pytest
from psycopg.rows import namedtuple_row
from scipy.stats import fisher_exact

from evalcore.demo import story
from evalcore.demo.agent import demo_agent
from evalcore.demo.load import refresh
from evalcore.models.turns import AgentRequest, Message
from evalcore.settings import load_settings
from evalcore.store.script import setup_script

ZONE = ZoneInfo("Europe/Amsterdam")
NOW = datetime(2026, 3, 11, 14, 30, tzinfo=ZONE)
TABLES = ("messages", "ai_call_logs", "ai_feedback")


@contextmanager
def filled(postgres, now):
    with psycopg.connect(
        postgres.url(f"test_{uuid4().hex}"), autocommit=True, row_factory=namedtuple_row
    ) as db:
        db.execute(setup_script(local=True))
        assert refresh(db, now, ZONE) is True
        yield db


@pytest.fixture(scope="module")
def shared(postgres):
    with filled(postgres, NOW) as db:
        yield db


@pytest.fixture
def db(shared):
    with shared.transaction(force_rollback=True):
        yield shared


def rows(db, table):
    return db.execute(f"select * from {table} order by created_at, id").fetchall()


def votes(db, newest, oldest, now=NOW):
    """(call, whether it was thumbs-down) for each reply's last rating, given that many days ago."""
    calls = {call.message_id: call for call in rows(db, "ai_call_logs")}
    question, call_of_reply = {}, {}
    for message in rows(db, "messages"):
        if message.from_self:
            call_of_reply[message.id] = calls.get(question[message.conversation_id])
        else:
            question[message.conversation_id] = message.id
    last = {rating.message_id: rating for rating in rows(db, "ai_feedback")}
    return [
        (call_of_reply[reply], rating.rating == "negative")
        for reply, rating in last.items()
        if call_of_reply[reply]
        and newest <= (now.date() - rating.created_at.astimezone(ZONE).date()).days <= oldest
    ]


def down_and_up(ratings, intent, word=""):
    own = [down for call, down in ratings if call.intent == intent and word in call.user_message.lower()]
    return sum(own), len(own) - sum(own)


def rate(*selection):
    down, up = down_and_up(*selection)
    return down / (down + up)


@pytest.mark.parametrize("days_later", [0, 4, 200])
def test_the_rising_intent_leads_and_is_the_only_one_that_rises(db, days_later):
    now = NOW + timedelta(days=days_later)
    refresh(db, now, ZONE)
    month, before = votes(db, 0, 29, now), votes(db, 30, 59, now)
    for window in (month, votes(db, 0, 6, now)):
        (first, most), (_, second) = Counter(call.intent for call, down in window if down).most_common(2)
        assert first == story.RISING_INTENT
        assert most > 2 * second
    chances = {
        intent: fisher_exact([down_and_up(month, intent), down_and_up(before, intent)], "greater").pvalue
        for intent in {call.intent for call, _ in month}
    }
    assert chances.pop(story.RISING_INTENT) < 0.0005
    assert min(chances.values()) > 0.01


def test_parental_leave_fails_from_the_day_that_the_configuration_changed(db):
    since, before = votes(db, 0, story.RISING_DAYS_AGO), votes(db, story.RISING_DAYS_AGO + 1, 45)
    assert rate(since, story.RISING_INTENT, story.RISING_WORD) > 0.85
    assert rate(before, story.RISING_INTENT, story.RISING_WORD) < 0.15
    assert {(call.agent, call.model) for call, _ in since} == {("hr-assistant 1.4", "demo-mini")}
    assert {(call.agent, call.model) for call, _ in before} == {("hr-assistant 1.3", "demo-large")}
    assert all("core policies only" in call.system_prompt for call, _ in since)
    assert not any("Parental leave" in str(call.retrieved) for call, _ in since)
    assert len({call.user_message for call, down in since if down and "parental" in call.user_message}) >= 15


def test_the_mended_intent_has_a_clear_fall(db):
    assert rate(votes(db, story.FIXED_DAYS_AGO + 1, 90), story.FIXED_INTENT) > 0.4
    assert rate(votes(db, 0, story.FIXED_DAYS_AGO), story.FIXED_INTENT) < 0.12


def test_the_traffic_is_large_and_untidy(db):
    messages, calls, ratings = (rows(db, table) for table in TABLES)
    lengths = Counter(message.conversation_id for message in messages)
    assert 4000 < len(lengths) < 5000
    assert sum(length > 16 for length in lengths.values()) >= 5
    assert (calls[-1].created_at - calls[0].created_at).days >= 120
    assert 10 <= len({call.intent for call in calls} - {None}) <= 12
    assert 0.2 < sum("Geciteerd" in call.response_text for call in calls) / len(calls) < 0.4
    assert 0.01 < sum(not call.retrieved for call in calls) / len(calls) < 0.1
    assert {"And next year?", "hoe vraag ik verlof aan?"} <= {call.user_message for call in calls}
    assert len({row.org_id for row in messages + calls + ratings}) == 1
    assert all(UUID(row.id).version == 4 for row in messages + calls + ratings)
    replies = {message.id for message in messages if message.from_self}
    rated = {rating.message_id for rating in ratings}
    assert rated <= replies
    assert replies.isdisjoint(call.message_id for call in calls)
    assert 10 < len(ratings) - len(rated) < 100, "changed votes"
    assert 5 < len(rated) - len(votes(db, 0, 1000)) < 50, "ratings with no log"
    downs = [rating for rating in ratings if rating.rating == "negative"]
    assert 0.3 < sum(rating.comment is None for rating in downs) / len(downs) < 0.7
    assert 0.1 < sum(rating.auto_analysis is None for rating in downs) / len(downs) < 0.3


def test_version_1_still_gives_the_logged_replies(db):
    agent = demo_agent(load_settings(), version=1)
    messages = rows(db, "messages")
    for call in random.Random(1).sample(rows(db, "ai_call_logs")[-1000:], 100):
        own = [message for message in messages if message.conversation_id == call.conversation_id]
        earlier = own[: [message.id for message in own].index(call.message_id)]
        history = [Message(role="assistant" if m.from_self else "user", content=m.text) for m in earlier]
        request = AgentRequest(conversation_id="c", inbound_text=call.user_message, override_history=history)
        assert asyncio.run(agent.answer(request)).reply == call.response_text


@pytest.mark.parametrize(
    "now",
    [
        datetime(2026, 3, 12, 0, 0, tzinfo=ZONE),
        datetime(2026, 3, 29, 9, 10, tzinfo=ZONE),
        datetime(2026, 3, 11, 9, 0, tzinfo=ZONE),
        datetime(2026, 3, 11, 14, 31, tzinfo=ZONE).astimezone(ZoneInfo("Pacific/Kiritimati")),
    ],
    ids=["midnight", "summer time begins", "clock set back", "another zone"],
)
def test_the_logs_reach_today_in_office_hours_and_never_the_future(db, now):
    assert refresh(db, now.astimezone(UTC), now.tzinfo) is False
    assert all(rows(db, table)[-1].created_at <= now for table in TABLES)
    times = [call.created_at.astimezone(now.tzinfo) for call in rows(db, "ai_call_logs")]
    assert times[-1].date() == now.date()
    assert sum(8 <= time.hour < 18 for time in times) > 0.8 * len(times)


def test_moved_logs_equal_logs_that_were_made_on_that_day(db, postgres):
    later = NOW + timedelta(days=23, hours=3)
    refresh(db, later, ZONE)
    with filled(postgres, later) as fresh:
        for table in TABLES:
            assert rows(db, table) == rows(fresh, table)


def test_a_second_start_on_the_same_day_changes_nothing(db):
    before = rows(db, "ai_feedback")
    assert refresh(db, NOW + timedelta(hours=5), ZONE) is False
    assert rows(db, "ai_feedback") == before
