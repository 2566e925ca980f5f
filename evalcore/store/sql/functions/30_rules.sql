-- The counting rules. `calls` and `ratings` are inlined into the queries that use them, where a null argument costs
-- nothing. The two look-ups are functions because a correlated subquery would rule out parallel workers.

create function evalcore.message_org(anyelement) returns text language sql stable strict parallel safe as $$
    select m.org_id from evalcore.message_rows() m where m.id = $1
$$;

-- The user's last message up to a moment.
create function evalcore.question_before(evalcore.message_row.conversation_id%type, timestamptz)
returns evalcore.message_row.id%type language sql stable strict parallel safe as $$
    select m.id from evalcore.message_rows() m
    where m.conversation_id = $1 and not m.from_self and m.created_at <= $2
    order by m.created_at desc, m.id desc limit 1
$$;

-- Whether a log is within `org`, where null is all. A log without an organisation takes its message's.
-- The planner takes COALESCE to keep half the rows, and a plain comparison of a cast to keep almost none.
create function evalcore.within(org text, own_org text, message anyelement) returns boolean
language sql stable parallel safe as $$
    select org is null or coalesce(own_org = org, evalcore.message_org(message) = org)
$$;

-- The production calls of an organisation, or of all.
create function evalcore.calls(org text) returns setof evalcore.call_row language sql stable parallel safe as $$
    select c.* from evalcore.call_rows() c
    where not exists (select from evalcore.replay_logs r where r.log_id = c.id::text collate "default"
                      and evalcore.wrote(r, c.created_at, c.user_message, c.response_text))
      and evalcore.within(org, c.org_id, c.message_id)
$$;

-- One rating a message, each with its one log. With `ids`, those feedback rows, even if a later vote replaced them.
-- `indexed` is plan_joins(): it changes how the question before a reply is found, never which one.
-- Another organisation's log or message is never matched, whatever a feedback row points at.
create function evalcore.ratings(
    org text, since timestamptz, until timestamptz, only_negative boolean, ids text[], indexed boolean
) returns table (
    id evalcore.feedback_row.id%type, message_id evalcore.feedback_row.message_id%type, created_at timestamptz,
    rating text, diagnosed boolean, call_id evalcore.call_row.id%type, question_id evalcore.message_row.id%type,
    intent text, org_id text
) language sql stable parallel safe as $$
    select * from (
        select distinct on (f.id)
            f.id, f.message_id, f.created_at, f.rating, f.rating = 'negative' and f.auto_analysis ~ '\S',
            coalesce(own.id, asked.id),
            case when not m.from_self then m.id else coalesce(asked.message_id, question.id) end,
            case when coalesce(own.id, asked.id) is null then '(unmatched)'
                 else coalesce(own.intent, asked.intent, '(no intent)') end,
            coalesce(f.org_id, m.org_id, evalcore.message_org(f.message_id),
                     own.org_id, asked.org_id, evalcore.message_org(asked.message_id)) as org_id
        from evalcore.feedback_rows() f
        -- The organisation is asked in the join, so only of the logs that match.
        left join evalcore.calls(null) own on own.message_id = f.message_id
            and evalcore.within(org, own.org_id, f.message_id)
        -- Without a log of its own, a rated reply takes that of the question before it.
        left join evalcore.message_rows() m on m.id = case when own.id is null then f.message_id end
            and coalesce(m.org_id = org, true)
        left join evalcore.message_rows() q on m.from_self
            and q.conversation_id = m.conversation_id and not q.from_self and q.created_at <= m.created_at
            -- Most replies follow at once, and a join finds their question in half the time of the look-up.
            and (not indexed or q.created_at > m.created_at - interval '30 s')
        cross join lateral (select coalesce(q.id, case when indexed and m.from_self
            then evalcore.question_before(m.conversation_id, m.created_at) end) as id) question
        left join evalcore.calls(null) asked on asked.message_id = question.id
            and evalcore.within(org, asked.org_id, question.id)
        where f.created_at >= since and f.created_at < until and (not only_negative or f.rating = 'negative')
          and coalesce(f.org_id = org, true)
          and (ids is null or f.id = any (evalcore.feedback_ids(ids)))
          and not exists (
              select from evalcore.feedback_rows() later
              where ids is null and later.message_id = f.message_id and later.created_at >= f.created_at
                and (later.created_at > f.created_at or later.id > f.id))
        order by f.id, q.created_at desc, q.id desc, coalesce(own.intent, asked.intent) is null,
                 coalesce(own.created_at, asked.created_at) desc, coalesce(own.id, asked.id) desc
    ) rated
    where org is null or rated.org_id = org
$$;
