-- Only the core columns, whole numbers as ids, and UTC without a zone.
create table messages as
select id::bigint, conversation as conversation_id, from_self, text, at at time zone 'UTC' as created_at
from traffic.messages;
create table ai_call_logs as
select id, message as message_id, question as user_message, reply as response_text, 'v1' as agent, intent,
       900 as latency_ms, at at time zone 'UTC' as created_at
from traffic.calls;
create table ai_feedback as
select id::bigint, message::bigint as message_id, case when good then 'positive' else 'negative' end as rating,
       null::text as comment, diagnosis as auto_analysis, at at time zone 'UTC' as created_at
from traffic.feedback;
