-- The order of a conversation's messages, and which question each belongs to.

-- Ids that count up put rows of the same time in order. Imported ids are text, where "9" comes before "10".
create function evalcore.counter(id bigint) returns bigint language sql immutable parallel safe as $$ select id $$;
create function evalcore.counter(id uuid) returns bigint language sql immutable parallel safe as $$ select 0::bigint $$;
create function evalcore.counter(id text) returns bigint language sql immutable parallel safe as $$
    select case when id collate "C" ~ '^([A-Za-z]*[-_]|m|msg|message)?[0-9]{1,18}$'
                then ltrim(lower(id collate "C"), 'abcdefghijklmnopqrstuvwxyz-_')::bigint else 0 end
$$;

-- What to sort a conversation's messages by.
create function evalcore.message_order(created_at timestamptz, role evalcore.role, id anyelement) returns record
language sql immutable parallel safe as $$
    select (created_at, evalcore.counter(id), role, id)
$$;

-- Over messages in that order, the id of the question whose turn each is in: the user's last message so far.
create function evalcore.keep_question(so_far anyelement, role evalcore.role, id anyelement) returns anyelement
language plpgsql immutable parallel safe as $$
begin
    return case when role = 'user' then id else so_far end;
end $$;
create aggregate evalcore.last_question(evalcore.role, anyelement) (
    sfunc = evalcore.keep_question, stype = anyelement, parallel = safe);

-- What people and the agent said in a conversation, without the rows of tools and other roles.
create function evalcore.talk(conversation anyelement, org text) returns setof evalcore.message_row
language sql stable as $$
    select * from evalcore.message_rows() m
    where m.conversation_id = conversation and m.role is not null and (m.org_id <> org) is not true
$$;

-- The part of a conversation from `kept` messages before the question at `sent_at` until twenty messages after it,
-- so that a thread of years is not read whole. A bound is null where it runs to an end of the conversation.
create function evalcore.around(conversation anyelement, sent_at timestamptz, org text, kept integer)
returns table (since timestamptz, until timestamptz) language sql stable as $$
    select (select created_at from evalcore.talk(conversation, org)
            where text ~ '\S' and created_at < (
                select created_at from evalcore.talk(conversation, org) where role = 'user' and created_at < sent_at
                order by created_at desc limit 1)
            order by created_at desc offset kept limit 1),
           (select created_at from evalcore.talk(conversation, org) where created_at > sent_at
            order by created_at offset 20 limit 1)
$$;
