-- Which call produced a rated message. docs/numbers.md gives the rule in words.
-- `indexed` is has_matching_indexes(): it changes how rows are found, never which ones.

create function evalcore.trimmed(value text) returns text language sql immutable parallel safe as $$
    select nullif(btrim(value, E' \t\r\n'), '')
$$;

create function evalcore.unformatted(value text) returns text language sql immutable parallel safe as $$
    select translate(value, E' \t\r\n*_`#', '')
$$;

-- How strongly a log's text shows that it is that of a message, which is given trimmed.
-- 3: the same. 2: it holds the message, as one of several bubbles. 1: it is a part of the message, or its beginning
-- in another layout. Comparing a few letters first spares most texts the slow step.
create function evalcore.likeness(logged text, said text) returns integer language sql immutable parallel safe as $$
    select case when logged is null then 0
                when logged = said then 3
                when strpos(logged collate "C", said) > 0 then case when evalcore.trimmed(logged) = said then 3 else 2 end
                when octet_length(logged) >= 20 and strpos(said collate "C", logged) > 0 then 1
                when left(evalcore.unformatted(left(logged, 8)), 2) = left(evalcore.unformatted(left(said, 8)), 2)
                 and left(evalcore.unformatted(left(logged, 32)), 16) = left(evalcore.unformatted(left(said, 32)), 16)
                 and starts_with(evalcore.unformatted(said) collate "C", rtrim(evalcore.unformatted(logged), E'.\u2026')) then 1
                else 0 end
$$;

-- The rule: for each vote, the best log among those that name a message of its conversation.
-- Another organisation's log or message is never matched, whatever a vote points at.
create function evalcore.match_calls(org text, votes evalcore.feedback_row[], indexed boolean)
returns table (
    id evalcore.feedback_row.id%type, message_id evalcore.feedback_row.message_id%type, created_at timestamptz,
    rating text, diagnosed boolean, call_id evalcore.call_row.id%type, question_id text,
    intent text, org_id text
) language plpgsql stable parallel restricted as $$
#variable_conflict use_column
begin
    if cardinality(votes) = 0 then
        return;
    end if;
    return query
    with rated as materialized (
        -- Each vote with its message, and how much of the conversation to read.
        select f.id, f.message_id, f.created_at, f.rating, f.rating = 'negative' and f.auto_analysis ~ '\S' as diagnosed,
               f.org_id as vote_org, m.org_id, m.role = 'assistant' as is_reply, m.role, m.created_at as said_at,
               m.text, evalcore.trimmed(m.text) as trimmed,
               case when m.role is not null and m.created_at is not null then m.conversation_id end as conversation_id,
               case when indexed then around.since end as since,
               -- Nothing after the next question can have produced a reply.
               case when indexed then coalesce((
                   select later.created_at from evalcore.talk(m.conversation_id, m.org_id) later
                   where m.role = 'assistant' and later.role = 'user' and later.created_at > m.created_at
                   order by later.created_at limit 1), around.until) end as until
        from unnest(votes) f
        left join evalcore.message_rows() m on m.id = f.message_id and coalesce(m.org_id = org, true)
            and (indexed or m.id = any (array(select message_id from unnest(votes))))
        cross join evalcore.around(m.conversation_id, m.created_at, m.org_id, 20)
    ), said as materialized (
        -- A row for each message of the conversation. Where joins are hashed, the lists keep them to these rows.
        select r.id, r.message_id, r.created_at, r.rating, r.diagnosed, r.is_reply, r.said_at, r.trimmed,
               coalesce(r.vote_org, r.org_id) as org_id, m.org_id as named_org,
               coalesce(m.id, r.message_id) as named_id, m.created_at as named_at, m.role,
               m.id <> r.message_id and m.role = r.role and m.text = r.text as is_twin
        from rated r
        left join evalcore.talk(r.conversation_id, r.org_id) m
            on m.created_at between coalesce(r.since, '-infinity') and coalesce(r.until, 'infinity')
            and (indexed or m.conversation_id in (select conversation_id from rated))
    ), nearby as (
        -- And one for each log that names such a message.
        select s.id, s.message_id, s.created_at, rating, diagnosed, is_reply, said_at, s.org_id, named_id, named_at,
               role, is_twin, named_id is not distinct from s.message_id as is_rated,
               c.id as call_id, c.intent, coalesce(c.org_id, named_org) as call_org, c.created_at as logged_at,
               coalesce(c.response_text, '') = '' as has_no_reply, octet_length(trimmed) < 20 as is_short,
               evalcore.likeness(case when is_reply then c.response_text else c.user_message end, trimmed) as likeness
        from said s
        left join evalcore.calls(null) c on c.message_id = named_id and evalcore.within(org, c.org_id, named_id)
            and (indexed or c.message_id in (select named_id from said))
        -- Keeps the texts out of the sort.
        offset 0
    ), numbered as (
        -- A twin is another message with the very same text as the rated one.
        select *, dense_rank() over in_order as place,
               evalcore.last_question(role, named_id::text) over in_order as question,
               count(*) filter (where is_twin) over in_order as twins_so_far
        from nearby window in_order as (partition by id order by evalcore.message_order(named_at, role, named_id))
    ), placed as (
        -- Where each row stands, seen from the rated message: `steps` is -1 for the message just before it.
        select *, place - min(place) filter (where is_rated) over vote as steps,
               question is not distinct from min(question) filter (where is_rated) over vote as same_turn,
               twins_so_far <> min(twins_so_far) filter (where is_rated) over vote or is_twin is true as past_twin
        from numbered window vote as (partition by id)
    ), candidates as (
        -- A log of the same turn may be the one. Where questions overlap, so may an earlier turn's for a reply and a
        -- later turn's for a question, if its text says so. A stock reply, which has a twin, says nothing.
        -- A router logs an intent and no reply, and lends it to the log that has the reply.
        select *, min(intent) filter (where has_no_reply) over (partition by id, named_id) as routed
        from placed
        where steps <= 20 and (same_turn or not past_twin and steps >= -20 and is_reply = (steps < 0)
                                            and (likeness = 3 or likeness > 0 and not is_short))
    )
    select distinct on (id) id, message_id, created_at, rating, diagnosed, call_id, question, coalesce(intent, routed),
           coalesce(org_id, evalcore.message_org(message_id), case when call_id is not null then call_org end)
    from candidates c
    order by id, c.call_id is null, not is_rated, likeness desc, not same_turn, has_no_reply,
             -- Where the texts do not tell: the closest message before, an intent, and then the time.
             steps > 0, abs(steps), c.intent is null,
             case when is_reply and isfinite(logged_at) and isfinite(said_at) then abs(extract(epoch from logged_at - said_at)) end,
             (logged_at <= c.created_at) is not true, logged_at desc, evalcore.counter(c.call_id) desc, c.call_id desc;
end $$;
