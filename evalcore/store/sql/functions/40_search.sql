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

-- The ids of the newest `wanted` calls of `source` that hold the words. It reads back in time in growing slices, so
-- a common word costs little, and turns to the trigram index for a rare one. When its time is up it says where it
-- stopped, and with how large a slice to go on.
create function evalcore.find(
    a jsonb, source text, wanted integer, out ids text[], out stopped_at timestamptz, out slice float8
) language plpgsql as $$
declare
    words text[] := evalcore.texts(a->'words');
    matches text := evalcore.words_sql(words, a->>'in', false);
    unindexed text[] := array(select m->>'purpose' from evalcore.missing_indexes() m);
    in_order boolean := 'calls_time' <> all (unindexed);
    by_index boolean := a->>'in' = 'question' and 'calls_question' <> all (unindexed)
        and exists (select from unnest(words) word where evalcore.has_trigram(word));
    total bigint := evalcore.estimated_rows('calls');
    -- Without the index on time every slice reads the whole table, so there should be few.
    least_slice float8 := (a->>'first_slice')::integer
        * case when in_order then 1 when a->>'in' = 'question' then 750 else 25 end;
    seconds float8 := a->>'seconds';
    since timestamptz := a->>'since';
    until timestamptz := least((a->>'after_time')::timestamptz, (a->>'until')::timestamptz);
    newest text := 'order by c.created_at desc, c.id desc';
    -- With the replays left in, the index on time answers this alone.
    slice_end text := format('select %1$s from %2$s where %1$s > $1 and %1$s < $2 order by 1 desc offset $3 limit 1',
        evalcore.reading('calls', 'created_at'), (select shape #>> '{calls,table}' from evalcore.installation));
    to_the_end boolean := a->>'ids' is not null or not in_order and least_slice >= total;
    walked float8 := 0;
    worth_walking float8;
    began timestamptz := clock_timestamp();
    slice_began timestamptz;
    scan_began timestamptz;
    took float8;
    affordable float8;
    more text[];
begin
    ids := '{}';
    slice := coalesce((a->>'slice')::float8, least_slice);
    loop
        stopped_at := null;
        slice_began := clock_timestamp();
        if not to_the_end then
            execute slice_end into stopped_at using since, until, slice::bigint;
        end if;
        scan_began := clock_timestamp();
        -- A short walk stops at a full page. OFFSET 0 keeps a long one from going in order, so that workers share it.
        execute format('select array(select c.id::text from (select c.id, c.created_at from (%s) c'
                       ' where c.created_at >= %L and %s %s) c %s limit %s)',
            source, coalesce(stopped_at, since), matches,
            case when to_the_end or not in_order or slice > 100000 then 'offset 0' end, newest, wanted - cardinality(ids))
            into more;
        ids := ids || more;
        if cardinality(ids) = wanted then
            stopped_at := null;
        end if;
        exit when stopped_at is null;
        took := extract(epoch from clock_timestamp() - scan_began);
        if not in_order then
            -- Reading the table, as finding the slice's end just did, takes as long for a slice of any size.
            took := greatest(took - extract(epoch from scan_began - slice_began), took / 4);
        end if;

        if by_index and worth_walking is null then
            -- The index fetches every call with the words, each at a few times the cost of walking past one.
            execute format('select 2 * count(*) * $3 from (select * from evalcore.call_rows() c'
                           ' where c.created_at >= $1 and c.created_at < $2 offset 0) c where %s', matches)
                into worth_walking using stopped_at, until, total / slice;
        end if;
        source := source || format(' and c.created_at < %L', stopped_at);
        until := stopped_at;
        walked := walked + slice;
        affordable := greatest(least_slice, slice * seconds / greatest(took, 0.001));
        slice := greatest(slice, least(20 * slice,
            1.3 * walked * (wanted - cardinality(ids)) / greatest(cardinality(ids), 0.01)));
        if walked + slice > worth_walking then
            matches := evalcore.words_sql(words, 'question', true);
            to_the_end := true;
        else
            to_the_end := total - walked between 0 and least(4 * slice, 2 * affordable);
        end if;
        slice := least(slice, affordable);
        exit when extract(epoch from clock_timestamp() - began) > seconds;
    end loop;
end $$;

-- One page, with one call more if there is one. `stopped_at` is where a long scan stopped to stay within its time.
create function public.evalcore_search(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    words text[] := evalcore.texts(a->'words');
    wanted integer := (a->>'limit')::integer + 1;
    newest text := 'order by c.created_at desc, c.id desc';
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
        || case when a->>'after_time' is null then '' else format(
                ' and c.created_at <= %1$L and (c.created_at < %1$L or c.id < evalcore.call_id(%2$L))',
                a->>'after_time', a->>'after_id') end;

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

    execute format('select json_agg(json_build_array(c.id::text, c.created_at, c.intent, c.user_message,'
                   ' c.response_text %1$s) %2$s) from (%3$s %2$s limit %4$s) c',
        case when (a->>'whole')::boolean then ', c.agent, c.model, c.latency_ms, c.total_tokens, c.message_id::text,'
            ' c.conversation_id::text, c.org_id, c.person_id, c.person_name, c.department, c.retrieved, c.system_prompt'
        end, newest, source, wanted) into page;
    return json_build_object('rows', coalesce(page, '[]'), 'stopped_at', stopped_at, 'slice', slice);
end $$;
