-- Ratings: votes together with their calls. Everything that counts or lists them starts here.

-- The votes in a span of time, or those with `ids` at any time, each with the call that it is about.
create function evalcore.ratings(
    org text, since timestamptz, until timestamptz, only_negative boolean, ids text[], indexed boolean
) returns table (
    id evalcore.feedback_row.id%type, message_id evalcore.feedback_row.message_id%type, created_at timestamptz,
    rating text, diagnosed boolean, call_id evalcore.call_row.id%type, question_id text,
    intent text, org_id text
) language sql stable parallel safe as $$
    -- Most votes leave no doubt, and are settled far more quickly than by the whole rule: one log names the message,
    -- or one log of the question just before it holds the very same reply. The others go to match_calls().
    -- Here `m` is the rated message, `own` a log that names it, `q` a question before it and `asked` that one's log.
    with chosen as not materialized (
        select * from evalcore.votes(org, ids) f
        where (ids is not null or f.created_at >= since and f.created_at < until)
          and (not only_negative or f.rating = 'negative')
    ), found as (
        select f.id, f.message_id, f.created_at, f.rating, f.rating = 'negative' and f.auto_analysis ~ '\S' as diagnosed,
               coalesce(own.id, asked.id) as call_id, coalesce(own.intent, asked.intent) as intent,
               coalesce(f.org_id, m.org_id) as org_id, coalesce(own.org_id, asked.org_id, q.org_id) as call_org,
               q.id as question_id, q.created_at as asked_at, evalcore.counter(q.id) as question_number,
               own.id is not null or (asked.response_text = m.text and m.text <> '') is true as is_evident,
               f.message_id is null or own.id is null and m.id is null as names_nothing
        from chosen f
        -- The organisation is asked in the join, so only of the logs that match.
        left join evalcore.calls(null) own on own.message_id = f.message_id
            and evalcore.within(org, own.org_id, f.message_id)
        left join evalcore.message_rows() m on m.id = case when own.id is null then f.message_id end
            and coalesce(m.org_id = org, true) and (indexed or m.id in (select message_id from chosen))
        -- With role = 'user', the planner would expect hardly any questions.
        left join evalcore.message_rows() q on m.role = 'assistant' and q.role <> 'assistant'
            and q.conversation_id = m.conversation_id
            and q.created_at between m.created_at - interval '30 s' and m.created_at
            and (q.created_at < m.created_at or evalcore.counter(q.id) <= evalcore.counter(m.id))
        left join evalcore.calls(null) asked on asked.message_id = q.id
            and evalcore.within(org, asked.org_id, q.id)
        -- Sorted here, where parallel workers share the work and the texts are left behind.
        order by f.id, asked_at desc, question_number desc, q.id desc, is_evident desc
    ), quick as materialized (
        -- One row a vote, that of its last question. It is in doubt if two logs fit, or if a router's has the intent.
        select distinct on (id) *, names_nothing or is_evident and count(*) filter (where is_evident) over vote = 1
                   and (intent is not null or count(intent) over vote = 0) as settled
        from found
        window vote as (partition by id order by asked_at desc, question_number desc, question_id desc,
                        is_evident desc rows between unbounded preceding and unbounded following)
        order by id, asked_at desc, question_number desc, question_id desc, is_evident desc
    ), rated as (
        select id, message_id, created_at, rating, diagnosed, call_id, question_id::text, intent,
               coalesce(org_id, evalcore.message_org(message_id), call_org) as org_id
        from quick where settled
        union all
        select * from evalcore.match_calls(org, array(
            select f from quick join evalcore.feedback_rows() f using (id) where not settled), indexed)
    )
    select id, message_id, created_at, rating, diagnosed, call_id, question_id,
           case when call_id is null then '(unmatched)' else coalesce(intent, '(no intent)') end, org_id
    from rated where org is null or rated.org_id = org
$$;
