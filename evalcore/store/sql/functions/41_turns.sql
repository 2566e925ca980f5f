-- Calls or ratings as whole turns: the question, its history, what production answered and how that was rated.

-- What a call log says about its turn, under the names of the Turn record.
create function evalcore.logged_turn_json(c evalcore.call_row) returns jsonb language sql stable as $$
    select jsonb_build_object('question', c.user_message, 'reply', c.response_text, 'intent', c.intent,
        'agent_version', c.agent, 'model', c.model, 'agent_latency_ms', c.latency_ms, 'tokens', c.total_tokens,
        'system_prompt', c.system_prompt, 'retrieved', c.retrieved, 'created_at', c.created_at)
$$;

-- The reply that a vote is about, where that is not the one in its call's log: the log may hold a regenerated reply,
-- or only another bubble. Null where the log holds it, also among other bubbles, and for a vote on a question.
create function evalcore.unlogged_reply(org text, message anyelement, logged text) returns text language sql stable as $$
    select m.text from evalcore.message_rows() m
    where m.id = message and m.role = 'assistant' and (m.org_id <> org) is not true
      and m.text ~ '\S' and evalcore.likeness(logged, evalcore.trimmed(m.text)) < 2
$$;

-- The votes on any of `messages`, each with its call.
create function evalcore.votes_on(org text, messages anyarray, indexed boolean)
returns table (feedback_id text, call_id text) language plpgsql stable as $$
declare
    ids text[] := array(select f.id::text from evalcore.votes(org, null) f where f.message_id = any (messages));
begin
    if cardinality(ids) > 0 then
        return query select r.id::text collate "default", r.call_id::text collate "default"
                     from evalcore.ratings(org, '-infinity', 'infinity', false, ids, indexed) r;
    end if;
end $$;

-- Finds each call's or rating's place in its conversation, and from there its question, history, reply and rating.
-- `key` is the id that was asked for, and a name that ends in `_n` is a message's number in its conversation.
create function public.evalcore_turns(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    call_ids text[] := coalesce(evalcore.texts(a->'calls'), '{}');
    feedback_ids text[] := coalesce(evalcore.texts(a->'feedback'), '{}');
    history_limit integer := a->>'history';
    indexed boolean := evalcore.has_matching_indexes();
begin
    perform evalcore.set_join_methods(indexed, many => cardinality(call_ids || feedback_ids) > 1);
    return (
        with asked as materialized (
            select c.id::text collate "default" as key, null as feedback_id, c.id as call_id, c.message_id, org as org_id
            from evalcore.calls(org) c where c.id = any (evalcore.call_ids(call_ids))
            union all
            select r.id::text, r.id::text, r.call_id, r.message_id, r.org_id
            from evalcore.ratings(org, '-infinity', 'infinity', false, feedback_ids, indexed) r
            where cardinality(feedback_ids) > 0
        ), logged as materialized (
            -- Without indexes the joins are hashed; the `any` lists let them fetch only these rows, by primary key.
            select t.*, c as call, coalesce(c.message_id, t.message_id) as anchor_id
            from asked t left join evalcore.call_rows() c on c.id = t.call_id
                and (indexed or c.id = any (array(select call_id from asked)))
        ), turn as materialized (
            -- The anchor is the message that the log refers to, or else the one that was voted on.
            select t.key, t.feedback_id, t.call, t.anchor_id, m.role = 'assistant' as at_reply,
                   m.created_at as anchor_at, coalesce(org, (t.call).org_id, m.org_id, t.org_id) as org_id,
                   coalesce(m.conversation_id, evalcore.conversation_id((t.call).conversation_id::text)) as conversation_id
            from logged t left join evalcore.message_rows() m on m.id = t.anchor_id and (m.org_id <> org) is not true
                and (indexed or m.id = any (array(select anchor_id from logged)))
        ), bounded as materialized (
            select turn.*, case when indexed then since end as since, case when indexed then until end as until
            from turn, evalcore.around(conversation_id, anchor_at, org_id, history_limit + 20)
        ), ordered as (
            select t.key, m.id, m.role, m.text, m.id = t.anchor_id as is_anchor, t.at_reply,
                   row_number() over in_order as n, evalcore.last_question(m.role, m.id) over in_order as last_question,
                   m.role = 'user' and evalcore.trimmed((t.call).user_message) = evalcore.trimmed(m.text)
                       and (t.at_reply is not null or m.created_at <= (t.call).created_at) as has_logged_text
            from bounded t join evalcore.talk(t.conversation_id, t.org_id) m
                on m.created_at between coalesce(t.since, '-infinity') and coalesce(t.until, 'infinity')
            window in_order as (partition by t.key order by evalcore.message_order(m.created_at, m.role, m.id))
        ), anchored as (
            select *, min(n) filter (where is_anchor) over (partition by key) as anchor_n,
                   min(n) over (partition by key, last_question) as turn_n
            from ordered
        ), placed as (
            -- A user may ask twice before a reply comes, so a question with the log's text goes before the nearest one.
            select *, coalesce(max(n) filter (where has_logged_text and (at_reply is null
                                                  or at_reply and n between anchor_n - 20 and anchor_n)) over whole,
                               min(turn_n) filter (where is_anchor and last_question is not null) over whole) as question_n
            from anchored window whole as (partition by key)
        ), counted as (
            -- `back` counts from the question backwards, skipping empty messages: 1 is the one just before it.
            select *, n < question_n and text ~ '\S' as earlier,
                   count(*) filter (where n < question_n and text ~ '\S') over (partition by key order by n desc) as back,
                   coalesce(min(n) filter (where is_anchor and role = 'assistant') over (partition by key),
                            min(n) filter (where role = 'assistant' and turn_n = question_n) over (partition by key)) as reply_n
            from placed
        ), talk as materialized (
            select key, max(back) > history_limit as cut, min(question_n) is not null as found,
                   json_agg(json_build_object('role', role, 'content', text) order by n)
                       filter (where earlier and back <= history_limit) as history,
                   min(text) filter (where n = question_n) as question, min(text) filter (where n = reply_n) as reply,
                   array_agg(id) filter (where n between coalesce(question_n, 1) and anchor_n + 20) as message_ids
            from counted group by key
        ), voted as materialized (
            select key, feedback_id, (call).response_text from turn where feedback_id is not null
            union all
            select t.key, v.feedback_id, (t.call).response_text
            from turn t join evalcore.votes_on(org, array(
                select unnest(message_ids) from talk union select anchor_id from turn), indexed) v on v.call_id = t.key
            where cardinality(call_ids) > 0
        ), rating as materialized (
            -- Of a call's votes, one on the very reply that it logged goes first, then a thumbs-down, then the newest.
            select distinct on (v.key) v.key, f.*, unlogged_reply
            from voted v join evalcore.feedback_rows() f on f.id = evalcore.feedback_id(v.feedback_id),
                 evalcore.unlogged_reply(org, f.message_id, v.response_text) unlogged_reply
            order by v.key, unlogged_reply is not null, f.rating <> 'negative', f.created_at desc,
                     evalcore.counter(f.id) desc, f.id desc
        )
        select coalesce(json_agg(json_build_object(
            'source_log_id', (t.call).id::text, 'feedback_id', f.id::text,
            'created_at', coalesce(made.at, evalcore.valid_time(f.created_at)),
            'org_id', t.org_id, 'conversation_id', coalesce(t.conversation_id::text, (t.call).conversation_id::text),
            'person_id', (t.call).person_id, 'person_name', (t.call).person_name, 'department', (t.call).department,
            'history_state', case when talk.found is not true then 'missing' when talk.cut then 'cut' else 'whole' end,
            'production', evalcore.logged_turn_json(t.call) || jsonb_build_object(
                'question', coalesce(nullif((t.call).user_message, ''), talk.question), 'history', talk.history,
                'reply', coalesce(case when t.feedback_id is not null then f.unlogged_reply end,
                                  nullif((t.call).response_text, ''), talk.reply),
                'created_at', made.at),
            'rating', case when f.id is not null then json_build_object(
                'id', f.id::text, 'created_at', evalcore.valid_time(f.created_at), 'rating', f.rating, 'comment', f.comment,
                'diagnosis', f.auto_analysis, 'other_reply', case when t.feedback_id is null
                    and f.unlogged_reply <> coalesce(nullif((t.call).response_text, ''), talk.reply) then f.unlogged_reply end,
                'model_diagnosis', (select d.diagnosis from evalcore.diagnoses d where d.feedback_id = f.id::text))
            end) order by f.created_at desc, t.key), '[]')
        from turn t left join talk using (key) left join rating f using (key),
             coalesce(evalcore.valid_time((t.call).created_at), evalcore.valid_time(t.anchor_at)) made (at)
    );
end $$;
