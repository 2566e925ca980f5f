-- Names with quotes in another schema, local times without a zone, a sender's role, and ratings as numbers.
create schema "HR ""bot""";
create table "HR ""bot"""."chat's lines" as
select traffic.uuid(id) as "Id", conversation as "thread $$", case when from_self then 'Bot' else 'user' end as "from",
       text as "100%s", at at time zone 'Europe/Amsterdam' as "sent\at"
from traffic.messages;
create table "HR ""bot"""."logs""; drop table votes; --" as
select id, traffic.uuid(message) as message_id, question as "it's asked", reply as response_text, intent as "order",
       at at time zone 'Europe/Amsterdam' as created_at
from traffic.calls;
create table votes as
select id, traffic.uuid(message) as message_id, case when good then 1 else -1 end::smallint as score,
       diagnosis as auto_analysis, at as created_at
from traffic.feedback;
create table "HR ""bot"""."Cases" (
    "no." bigserial primary key, "the ""name""" text, person_name text, department text, conversation_history jsonb,
    found text, last_run_response text);
