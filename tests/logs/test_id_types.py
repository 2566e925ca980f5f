from datetime import date

import psycopg
import pytest

import evalcore
from evalcore import Window

TABLES = """
create table messages (id {0} primary key, conversation_id {0}, from_self boolean, text text, created_at timestamptz,
                       org_id text);
create table ai_call_logs (id {0} primary key, message_id {1}, user_message text, response_text text, agent text,
                           intent text, latency_ms integer, created_at timestamptz);
create table ai_feedback (id {0} primary key, message_id {1}, rating text, comment text, auto_analysis text,
                          created_at timestamptz);
insert into messages values ('1', '9', false, 'Hello', '2026-06-08 10:00Z', 'a'),
                            ('2', '9', false, 'Leave?', '2026-06-08 10:01Z', 'a'),
                            ('3', '9', true, 'No.', '2026-06-08 10:05Z', 'a');
insert into ai_call_logs values ('4', '2', 'Leave?', 'No.', 'v1', 'leave', 5, '2026-06-08 10:05Z');
insert into ai_feedback values ('5', '3', 'negative', null, null, '2026-06-08 10:06Z');
"""


@pytest.mark.parametrize(
    "types",
    [("integer", "bigint"), ("bigint", "integer"), ('text collate "C"', "varchar(9)"), ("bigint", "text")],
)
def test_an_organisation_kept_on_messages_alone_is_followed_through_ids_of_unlike_types(new_database, types):
    url, june = new_database(), Window(date(2026, 6, 1), date(2026, 6, 30))
    with psycopg.connect(url) as connection:
        connection.execute(TABLES.format(*types))
    with evalcore.connect(database_url=url) as everyone:
        ours, theirs = (everyone.acting(None, org=org) for org in "ab")
        for prepare in (everyone.setup, everyone.build_indexes):
            prepare()
            [issue] = ours.issues(june).intents
            assert (issue.intent, issue.negative, issue.calls) == ("leave", 1, 1)
            assert [message.content for message in ours.turn(feedback="5").history] == ["Hello"]
            assert [call.id for call in ours.search("leave").calls] == ["4"]
            assert (theirs.issues(june).intents, theirs.search("leave").calls) == ([], [])
