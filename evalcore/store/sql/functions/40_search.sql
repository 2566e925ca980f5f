-- Searching and exporting calls, newest first.

-- The calls that a pasted call, message or conversation id names.
create function evalcore.named_calls(name text) returns text[] language plpgsql stable as $$
declare
    message evalcore.message_row;
    messages text[];
    found text[];
begin
    select * into message from evalcore.message_rows() m where m.id = evalcore.message_id(name);
    messages := name || array(
        select m.id::text from evalcore.message_rows() m where m.conversation_id = evalcore.conversation_id(name));
    found := array(select c.id::text from evalcore.call_rows() c where c.id = evalcore.call_id(name)
        union select c.id::text from evalcore.call_rows() c where c.conversation_id = evalcore.call_conversation_id(name)
        union select c.id::text from evalcore.call_rows() c where c.message_id = any (evalcore.message_ids(messages)));
    if message.id is null then
        return found;
    end if;
    -- A message's call is the one that a vote on it would be about.
    return found || array(
        select call_id::text collate "default" from evalcore.match_calls(null, array[jsonb_populate_record(
            null::evalcore.feedback_row, jsonb_build_object('message_id', message.id))], evalcore.indexed('messages_conversation'))
        where call_id is not null);
end $$;

-- Where a slice of `size` calls begins that ends at `until`. Null if no more than that are left since `since`.
create function evalcore.slice_start(since timestamptz, until timestamptz, size float8, out start timestamptz)
language plpgsql stable as $$
begin
    -- From the table itself, replays and all, so that the index on time can answer alone.
    execute format('select %1$s from %2$s where %1$s > $1 and %1$s < $2 order by 1 desc offset $3 limit 1',
                   evalcore.reading('calls', 'created_at'), (select shape #>> '{calls,table}' from evalcore.installation))
        into start using since, until, size::bigint;
end $$;

-- The newest `wanted` calls of `source` that meet the condition `matches`. Read `in_order`, the scan ends as soon as it
-- has them. Otherwise it reads all, which parallel workers or the trigram index do faster; OFFSET 0 brings that about.
create function evalcore.newest_matches(
    source text, matches text, since timestamptz, wanted integer, in_order boolean, out ids text[]
) language plpgsql as $$
begin
    execute format('select array(select c.id::text from (select c.id, c.created_at from (%s) c'
                   ' where c.created_at >= %L and %s %s) c order by c.created_at desc, c.id desc limit %s)',
                   source, since, matches, case when not in_order then 'offset 0' end, wanted) into ids;
end $$;

-- How many calls of any intent and organisation meet the condition, between two timestamps.
create function evalcore.count_matches(matches text, since timestamptz, until timestamptz, out calls bigint)
language plpgsql as $$
begin
    execute format('select count(*) from (select * from evalcore.call_rows() c'
                   ' where c.created_at >= $1 and c.created_at < $2 offset 0) c where %s', matches)
        into calls using since, until;
end $$;

-- The ids of the newest `wanted` calls of `source` that hold the words.
--
-- PostgreSQL cannot tell a common word from a rare one, and they need opposite plans: a common word fills the page
-- from the newest few calls, and a rare one is found quickest by the trigram index. So this reads back in time, slice
-- by slice, and plans each slice from what the earlier ones held. The plan decides the speed, never the answer.
-- When its time is up, `stopped_at` and `slice` say where to go on, and with how many calls.
create function evalcore.find(
    a jsonb, source text, wanted integer, out ids text[], out stopped_at timestamptz, out slice float8
) language plpgsql as $$
declare
    max_growth constant integer := 20;         -- A slice is at most this many times the one before.
    margin constant float8 := 1.3;             -- It is this much larger than should fill the page.
    max_in_order constant integer := 100000;   -- Workers read more calls than this faster than one process.
    index_fetch_cost constant integer := 2;    -- A call from the trigram index costs as much as reading this many.
    last_slice_growth constant integer := 4;   -- The rest is read at once if it is at most this many slices.

    words text[] := evalcore.texts(a->'words');
    matches text := evalcore.words_sql(words, a->>'place', false);
    missing text[] := array(select m->>'purpose' from evalcore.missing_indexes() m);
    time_indexed boolean := 'calls_time' <> all (missing);
    words_indexed boolean := a->>'place' = 'question' and 'calls_question' <> all (missing)
        and exists (select from unnest(words) word where evalcore.has_trigram(word));
    -- Without the index on time every slice reads the whole table, so each takes as many calls as is safe in one go.
    min_slice float8 := (a->>'first_slice')::integer
        * case when time_indexed then 1 when a->>'place' = 'question' then 750 else 25 end;
    total bigint := evalcore.estimated_rows('calls');
    seconds float8 := a->>'seconds';
    since timestamptz := a->>'since';
    until timestamptz := least((a #>> '{after,time}')::timestamptz, (a->>'until')::timestamptz);
    is_last boolean := a->>'ids' is not null or not time_indexed and min_slice >= total;
    calls_read float8 := 0;
    index_cost float8;  -- In calls read; null where the index is of no use.
    max_slice float8;
    began timestamptz := clock_timestamp();
    slice_began timestamptz;
    scan_began timestamptz;
    scan_seconds float8;
begin
    ids := '{}';
    slice := coalesce((a #>> '{after,slice}')::float8, min_slice);
    loop
        -- 1. Read a slice. The search is done if that fills the page, or was the last.
        slice_began := clock_timestamp();
        stopped_at := case when not is_last then evalcore.slice_start(since, until, slice) end;
        scan_began := clock_timestamp();
        ids := ids || evalcore.newest_matches(source, matches, coalesce(stopped_at, since), wanted - cardinality(ids),
                                              in_order => time_indexed and not is_last and slice <= max_in_order);
        if cardinality(ids) = wanted or stopped_at is null then
            stopped_at := null;
            return;
        end if;

        -- 2. Learn from it how many calls can be read in the time allowed, and what the index would cost.
        scan_seconds := extract(epoch from clock_timestamp() - scan_began);
        if not time_indexed then
            -- Part of that went into reading the table, as slice_start() did, and does not grow with the slice.
            scan_seconds := greatest(scan_seconds - extract(epoch from scan_began - slice_began), scan_seconds / 4);
        end if;
        max_slice := greatest(min_slice, slice * seconds / greatest(scan_seconds, 0.001));
        if words_indexed and index_cost is null then
            index_cost := index_fetch_cost * evalcore.count_matches(matches, stopped_at, until) * total / slice;
        end if;
        calls_read := calls_read + slice;
        until := stopped_at;
        source := source || format(' and c.created_at < %L', until);

        -- 3. Size the next slice to fill the page: with 10 of 50 found in 2,000 calls, 40 more should take 8,000.
        slice := greatest(slice, least(max_growth * slice,
            margin * calls_read * (wanted - cardinality(ids)) / nullif(cardinality(ids), 0)));

        -- 4. Take the rest in one go if the index is now the cheaper way, or if little is left.
        if index_cost < calls_read + slice then
            matches := evalcore.words_sql(words, 'question', true);
            is_last := true;
        else
            is_last := total - calls_read between 0 and least(last_slice_growth * slice, 2 * max_slice);
        end if;
        slice := least(slice, max_slice);
        exit when extract(epoch from clock_timestamp() - began) > seconds;
    end loop;
end $$;

-- An expression for calls `c` as {"id": [...], "question": [...]}. A list a column, because names on every row would
-- make an export a fifth slower. The columns are named as the call's fields are, but for its two texts.
create function evalcore.call_columns(names text[]) returns text language sql stable as $$
    select format('json_build_object(%s)', string_agg(format($e$%L, coalesce(json_agg(c.%I%s), '[]')$e$, name,
        case name when 'question' then 'user_message' when 'reply' then 'response_text' else name end,
        case when f.kind in ('id', 'message') then '::text' end), ', '))
    from unnest(names) name left join evalcore.fields() f on f.part = 'calls' and f.field = name
$$;

-- One page, with one call more if there is one.
create function public.evalcore_search(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    words text[] := evalcore.texts(a->'words');
    wanted integer := (a->>'limit')::integer + 1;
    source text;
    stopped_at timestamptz;
    slice float8;
    ids text[];
    page json;
begin
    source := format('select * from evalcore.calls(%L) c where c.created_at >= %L and c.created_at < %L',
                     a->>'org', a->>'since', a->>'until')
        || case when a->>'intent' is null then ''
                else format($q$ and coalesce(c.intent, '(no intent)') = %L$q$, a->>'intent') end
        || case when a->>'ids' is null then ''
                else format(' and c.id = any (evalcore.call_ids(%L))', evalcore.texts(a->'ids')) end
        || case when a->>'after' is null then '' else format(
                ' and c.created_at <= %1$L and (c.created_at < %1$L or c.id < evalcore.call_id(%2$L))',
                a #>> '{after,time}', a #>> '{after,id}') end;

    -- In a huge table, even a filter alone may pass over more calls than one request has time for.
    if cardinality(words) > 0
        or coalesce(a->>'intent', a->>'org') is not null and evalcore.estimated_rows('calls') > 1500000
    then
        select * into ids, stopped_at, slice from evalcore.find(a, source, wanted);
        if cardinality(words) = 1 then
            ids := ids || evalcore.named_calls(words[1]);
        end if;
        source := format('select * from (%s and c.id = any (evalcore.call_ids(%L)) and c.created_at >= %L offset 0) c',
                         source, ids, coalesce(stopped_at, '-infinity'));
    end if;

    execute format('select %s from (%s order by c.created_at desc, c.id desc limit %s) c',
                   evalcore.call_columns(evalcore.texts(a->'columns')), source, wanted) into page;
    return json_build_object('rows', page, 'stopped_at',
        case when stopped_at is not null then json_build_object('time', stopped_at, 'slice', slice) end);
end $$;
