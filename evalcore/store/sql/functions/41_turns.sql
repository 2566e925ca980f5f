-- Calls or ratings as whole turns: the question, its history, what production answered and how that was rated.

-- The part of a conversation that holds the turn at `moment` and one message more than its history keeps, so that
-- a thread of years is not read whole. It is unbounded where it runs to an end of the conversation.
create function evalcore.around(conversation anyelement, moment timestamptz, org text, kept integer)
returns tstzrange language sql stable as $$
    with said as not materialized (
        select * from evalcore.message_rows() m where m.conversation_id = conversation and (m.org_id <> org) is not true)
    select tstzrange(
        (select created_at from said
         where text ~ '\S' and created_at < (select created_at from said where not from_self and created_at <= moment
                                             order by created_at desc limit 1)
         order by created_at desc offset kept limit 1),
        (select created_at from said where not from_self and created_at > moment order by created_at limit 1))
$$;

create function public.evalcore_turns(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    call_ids text[] := coalesce(evalcore.texts(a->'calls'), '{}');
    feedback_ids text[] := coalesce(evalcore.texts(a->'feedback'), '{}');
    kept integer := a->>'history';
    indexed boolean := evalcore.plan_joins(cardinality(call_ids || feedback_ids) > 1);
begin
    return (
        with asked as materialized (
            select c.id::text collate "default" as key, null as feedback_id, c.id as call_id, c.message_id, org as org_id
            from evalcore.calls(org) c where c.id = any (evalcore.call_ids(call_ids))
            union all
            select r.id::text, r.id::text, r.call_id, r.message_id, r.org_id
            from evalcore.ratings(org, '-infinity', 'infinity', false, feedback_ids, indexed) r
            where cardinality(feedback_ids) > 0
        ), turn as materialized (
            select t.key, t.feedback_id, t.message_id, c as call, coalesce(org, c.org_id, m.org_id, t.org_id) as org_id,
                   m.id as named_id, m.from_self as names_reply, m.created_at as named_at,
                   coalesce(m.conversation_id, evalcore.conversation_id(c.conversation_id::text)) as conversation_id
            from asked t
            -- Where joins are hashed, the lists keep them to these rows, found by their primary keys.
            left join evalcore.call_rows() c on c.id = t.call_id
                and (indexed or c.id = any (array(select call_id from asked)))
            left join evalcore.message_rows() m on m.id = t.message_id and (m.org_id <> org) is not true
                and (indexed or m.id = any (array(select message_id from asked)))
        ), bounded as materialized (
            select *, case when indexed then evalcore.around(conversation_id, named_at, org_id, kept) end as around
            from turn
        ), ordered as (
            -- At equal times the user's message comes first.
            select t.key, m.id, m.from_self, m.text, m.id = t.named_id as named,
                   row_number() over (partition by t.key order by m.created_at, m.from_self, m.id) as n,
                   not m.from_self and case
                       when t.names_reply then m.created_at <= t.named_at
                       when t.named_id is not null then m.id = t.named_id
                       else m.text = (t.call).user_message and m.created_at <= (t.call).created_at
                   end as may_be_question
            from bounded t join evalcore.message_rows() m on m.conversation_id = t.conversation_id
                and m.created_at between coalesce(lower(t.around), '-infinity') and coalesce(upper(t.around), 'infinity')
            where (m.org_id <> t.org_id) is not true
        ), placed as (
            -- `turn_n` is the user's last message so far, so the replies to a question have that question's.
            select *, max(n) filter (where may_be_question) over (partition by key) as question_n,
                   max(n) filter (where not from_self) over (partition by key order by n) as turn_n
            from ordered
        ), counted as (
            select *, n < question_n and text ~ '\S' as earlier,
                   count(*) filter (where n < question_n and text ~ '\S') over (partition by key order by n desc) as back,
                   coalesce(min(n) filter (where named and from_self) over (partition by key),
                            min(n) filter (where from_self and turn_n = question_n) over (partition by key)) as reply_n
            from placed
        ), talk as materialized (
            select key, max(back) > kept as cut, min(question_n) is not null as found,
                   json_agg(json_build_object('role', case when from_self then 'assistant' else 'user' end,
                                              'content', text) order by n)
                       filter (where earlier and back <= kept) as history,
                   min(text) filter (where n = question_n) as question, min(text) filter (where n = reply_n) as reply,
                   array_agg(id) filter (where turn_n = question_n) as message_ids
            from counted group by key
        ), rated as (
            -- A rating is shown with itself, and a call with the newest rating of its question or replies.
            select distinct on (t.key) t.key, f.*
            from turn t left join talk using (key)
            cross join unnest(talk.message_ids || t.message_id) about (id)
            join evalcore.feedback_rows() f on f.message_id = about.id
            where t.feedback_id is null and (f.org_id <> t.org_id) is not true
            order by t.key, f.created_at desc, f.id desc
        ), rating as materialized (
            select * from rated
            union all
            select f.id::text, f.* from evalcore.feedback_rows() f where f.id = any (evalcore.feedback_ids(feedback_ids))
        )
        select coalesce(json_agg(json_build_object(
            'call_id', (t.call).id::text, 'created_at', coalesce((t.call).created_at, t.named_at, f.created_at),
            'org_id', t.org_id, 'conversation_id', coalesce(t.conversation_id::text, (t.call).conversation_id::text),
            'person_id', (t.call).person_id, 'person_name', (t.call).person_name, 'department', (t.call).department,
            'question', coalesce(nullif((t.call).user_message, ''), talk.question),
            'history', coalesce(talk.history, '[]'),
            'history_state', case when talk.found is not true then 'missing' when talk.cut then 'cut' else 'whole' end,
            'production', json_build_object(
                'reply', coalesce(nullif((t.call).response_text, ''), talk.reply), 'intent', (t.call).intent,
                'agent_version', (t.call).agent, 'model', (t.call).model, 'agent_latency_ms', (t.call).latency_ms,
                'tokens', (t.call).total_tokens, 'system_prompt', (t.call).system_prompt,
                'retrieved', (t.call).retrieved, 'created_at', coalesce((t.call).created_at, t.named_at)),
            'rating', case when f.id is not null then json_build_object(
                'id', f.id::text, 'created_at', f.created_at, 'rating', f.rating, 'comment', f.comment,
                'diagnosis', f.auto_analysis,
                'model_diagnosis', (select d.diagnosis from evalcore.diagnoses d where d.feedback_id = f.id::text))
            end) order by f.created_at desc, t.key), '[]')
        from turn t left join talk using (key) left join rating f using (key)
    );
end $$;
