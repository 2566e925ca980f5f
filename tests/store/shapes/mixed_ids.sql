-- A message's id is a uuid in one table and text in the others; ratings and intents are enums.
create type thumb as enum ('thumbs_up', 'thumbs_down');
create type topic as enum ('leave', 'payroll');
create domain log_id as bigint;
create table messages as
select traffic.uuid(id) as id, ('c' || conversation) collate "C" as conversation_id, from_self, text, at as created_at
from traffic.messages;
create table ai_call_logs as
select id::log_id, traffic.uuid(message)::text as message_id, question as user_message, reply as response_text,
       intent::topic, 12.5 as latency_ms, null::uuid as conversation_id, at as created_at
from traffic.calls;
create table ai_feedback as
select traffic.uuid(id) as id, traffic.uuid(message)::varchar(36) as message_id,
       case when good then 'thumbs_up' else 'thumbs_down' end::thumb as rating, diagnosis as auto_analysis,
       at as created_at
from traffic.feedback;
