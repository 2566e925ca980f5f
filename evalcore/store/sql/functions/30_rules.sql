-- What a production call and a rating are. `calls` and `ratings` are inlined into the queries that use them, where a
-- null argument costs nothing.

-- A function, because a correlated subquery would rule out parallel workers.
create function evalcore.message_org(anyelement) returns text language sql stable strict parallel safe as $$
    select m.org_id from evalcore.message_rows() m where m.id = $1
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

-- Each person's newest vote on each message, unless it withdraws the one before. Without a column for who voted,
-- all votes are one person's. With `ids`, those rows, even if a later vote replaced them.
create function evalcore.votes(org text, ids text[]) returns setof evalcore.feedback_row
language sql stable parallel safe as $$
    select f.* from evalcore.feedback_rows() f
    where f.rating is not null and coalesce(f.org_id = org, true)
      and (ids is null or f.id = any (evalcore.feedback_ids(ids)))
      and not exists (
          select from evalcore.feedback_rows() later
          where ids is null and later.message_id = f.message_id and later.person_id is not distinct from f.person_id
            and later.created_at >= f.created_at
            and (later.created_at, evalcore.counter(later.id), later.id) > (f.created_at, evalcore.counter(f.id), f.id))
$$;
