-- A year of made-up traffic from the temporary tables `questions` and `replies`, the same at every load.

set work_mem = '256MB';
set maintenance_work_mem = '1GB';
set enable_mergejoin = off;

create function pg_temp.roll(n integer, die integer, sides integer) returns integer language sql immutable
    as 'select ((hashint4extended(n, die) & 2147483647) % sides)::integer';
create function pg_temp.id(kind text, n integer) returns uuid language sql immutable
    as 'select md5(kind || n::text)::uuid';

create temporary view turns as
select n, asked_at, pg_temp.id('conversation', talk) as conversation_id, talk,
       pg_temp.id('question', n) as question_id, pg_temp.id('reply', n) as reply_id,
       -- One reply in ten bears its question's time.
       asked_at + least(pg_temp.roll(n, 1, 10), 1) * interval '50 ms' as answered_at,
       pg_temp.id('org', width_bucket(pg_temp.roll(talk, 2, 100), '{70,95}'::integer[])) as org_id,
       -- The first of 24 intents has a third of the calls, the last one in seventy.
       floor(24 * (pg_temp.roll(n, 3, 10000) / 10000.0::float8) ^ 3)::integer as intent
from (select current_setting('bench.calls')::integer as calls) size, generate_series(1, calls) n,
lateral (select now() - interval '365 days' * ((calls - n + 1)::float8 / calls) as asked_at,
                -- Most conversations have three turns, and a few have forty.
                case when n % 1000 < 40 then -(n / 1000) - 1 else n / 3 end as talk) derived;

create temporary view said as
select t.*, r.text as reply,
       concat_ws(' ', q.text, case when t.n % 2 = 0 then more.text end,
                 case when t.n % 20000 = 77 then 'Reiskostenvergoeding België' end) as question
from turns t
join questions q on q.n = pg_temp.roll(t.n, 4, current_setting('bench.questions')::integer)
join questions more on more.n = pg_temp.roll(t.n, 5, current_setting('bench.questions')::integer)
join replies r on r.n = pg_temp.roll(t.n, 6, current_setting('bench.replies')::integer);

create table messages as
select m.id, conversation_id, m.from_self, m.text, m.created_at, org_id
from said, lateral (values (question_id, false, question, asked_at), (reply_id, true, reply, answered_at))
    m (id, from_self, text, created_at);

-- Half the logs name the question and half the reply. Of every hundred, two are a router's second log of the turn
-- before, one is a replay, and two have no organisation of their own.
create table ai_call_logs as
select pg_temp.id('call', n) as id,
       case when n % 100 = 50 then null when n % 50 = 7 then pg_temp.id('question', n - 1)
            when n % 2 = 0 then question_id else reply_id end as message_id,
       question as user_message, reply as response_text,
       'assistant-' || extract(quarter from asked_at)::text as agent,
       case when n % 50 <> 7 then 'intent_' || intent::text end as intent,
       400 + pg_temp.roll(n, 7, 3000) as latency_ms, answered_at as created_at,
       case when n % 50 <> 13 then org_id end as org_id,
       case when n % 100 = 50 then 'eval-' || n::text else conversation_id::text end as conversation_id,
       pg_temp.id('person', pg_temp.roll(talk, 8, 5000)) as person_id,
       'Person ' || pg_temp.roll(talk, 8, 5000)::text as person_name,
       'Department ' || pg_temp.roll(talk, 8, 10)::text as department,
       'model-1' as model, 200 + pg_temp.roll(n, 9, 900) as total_tokens,
       E'You answer the questions of employees.\nUse only the documents given, and say so when they hold no answer.\n'
           || 'Today is ' || asked_at::date::text as system_prompt,
       jsonb_build_array(jsonb_build_object(
           'id', 'd' || intent::text, 'title', 'Policy ' || (intent * 5 + pg_temp.roll(n, 10, 5))::text, 'score', 0.8
       )) as retrieved
from said;

-- One turn in ten is rated. Of every hundred ratings, five are changed later, one names no message, one names an
-- unknown message, and a fifth have no organisation of their own.
create table ai_feedback as
select pg_temp.id('feedback' || vote::text || '-', n) as id,
       case pg_temp.roll(n, 12, 100) when 0 then null when 1 then pg_temp.id('gone', n) else reply_id end as message_id,
       case when negative then 'negative' else 'positive' end as rating,
       case when negative and n % 2 = 0 then 'This does not answer what I asked.' end as comment,
       case when negative and n % 3 > 0 then 'The reply rests on a document about something else (turn ' || n::text || ').'
       end as auto_analysis,
       least(now(), answered_at + vote * interval '40 s') as created_at,
       case when pg_temp.roll(n, 13, 5) > 0 then org_id end as org_id
from turns, generate_series(1, case when pg_temp.roll(n, 14, 20) = 0 then 2 else 1 end) vote,
lateral (select pg_temp.roll(n, 20 + vote, 100) < 20 + intent as negative) verdict
where pg_temp.roll(n, 11, 10) = 0;

alter table messages add primary key (id);
alter table ai_call_logs add primary key (id);
alter table ai_feedback add primary key (id);
