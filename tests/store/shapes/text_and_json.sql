-- Text ids, diagnoses as JSON, and a table of cases in use, which does not number its own rows.
create table messages as
select 'm' || id as id, 'c' || conversation as conversation_id, from_self, text, at as created_at from traffic.messages;
create table ai_call_logs as
select ('l' || id)::varchar(20) as id, 'm' || message as message_id, question as user_message, reply as response_text,
       intent, at as created_at
from traffic.calls;
create table ai_feedback as
select 'f' || id as id, 'm' || message as message_id, case when good then 'Positive' else 'NEGATIVE' end as rating,
       case id when 1 then to_jsonb(diagnosis) else jsonb_build_object('cause', diagnosis) end as auto_analysis,
       at as created_at
from traffic.feedback;
create table ai_test_cases (
    id integer primary key, name varchar(200) not null, person_name text not null, department text,
    conversation_history json not null, inbound_text text not null, source_log_id char(2), last_run_at timestamp,
    last_run_response text, last_run_latency_ms integer, last_run_tokens smallint, last_run_call_log_id uuid);
insert into ai_test_cases values (7, 'Theirs', 'Noor', null, '[]', 'A question of their own');
