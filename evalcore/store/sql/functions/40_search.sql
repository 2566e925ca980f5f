-- Searching and exporting calls, newest first.

-- Every word must occur, literally. They are spelled out one by one, since an index cannot serve LIKE ALL.
create function evalcore.words_sql(words text[], place text) returns text language sql stable as $$
    select coalesce(string_agg(format(case place
        when 'question' then 'evalcore.fold(c.user_message) like %1$L collate "C"'
        when 'reply' then 'evalcore.fold(c.response_text) like %1$L collate "C"'
        else '(evalcore.fold(c.user_message) like %1$L collate "C"'
             ' or evalcore.fold(c.response_text) like %1$L collate "C")' end,
        '%' || regexp_replace(evalcore.fold(word), '[\\%_]', '\\\&', 'g') || '%'), ' and '), 'true')
    from unnest(words) word
$$;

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
    if message.id is null or exists (select from evalcore.calls(null) c where c.message_id = message.id) then
        return found;
    end if;
    -- The turn's log names its other message: the question before this reply, or the reply after this question.
    messages := array(
        select m.id::text from evalcore.message_rows() m
        where m.conversation_id = message.conversation_id and m.from_self <> message.from_self
          and case when m.from_self then m.created_at >= message.created_at else m.created_at <= message.created_at end
        order by abs(extract(epoch from m.created_at - message.created_at)), m.id desc limit 1);
    return found || array(
        select c.id::text from evalcore.call_rows() c where c.message_id = any (evalcore.message_ids(messages)));
end $$;

-- One page. `next` is where to go on: after the last call, or where a long scan stopped to stay within its time.
create function public.evalcore_search(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    words text[] := evalcore.texts(a->'words');
    wanted integer := (a->>'limit')::integer + 1;
    matches text := evalcore.words_sql(words, a->>'in');
    newest text := 'order by c.created_at desc, c.id desc';
    source text;
    budget integer := 2000;
    stride integer := case a->>'in' when 'question' then 1500000 else 400000 end;
    stopped_at timestamptz;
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

    if cardinality(words) > 0 then
        -- A common word fills the page from the newest calls. A less common one is worth a longer walk.
        for attempt in 1..2 loop
            execute format('select array(select c.id::text from (%1$s %2$s limit %3$s) c where %4$s %2$s limit %5$s)',
                           source, newest, budget, matches, wanted) into ids;
            exit when cardinality(ids) = wanted or cardinality(ids) * 15 < wanted;
            budget := 60000;
        end loop;

        if cardinality(ids) < wanted then
            if evalcore.estimated_rows('calls') > stride and not (
                a->>'in' = 'question' and evalcore.indexed('calls_question') and a->>'words' ~ '[[:alnum:]]{3}')
            then
                execute format('select c.created_at from evalcore.call_rows() c where c.created_at < %L'
                               ' order by c.created_at desc offset %s limit 1',
                               least((a->>'after_time')::timestamptz, (a->>'until')::timestamptz), stride)
                    into stopped_at;
                if stopped_at > (a->>'since')::timestamptz then
                    source := source || format(' and c.created_at >= %L', stopped_at);
                else
                    stopped_at := null;
                end if;
            end if;
            -- OFFSET 0 keeps the planner from walking the whole table in order of time for a word that is not there.
            execute format('select array(select c.id::text from (select c.id, c.created_at from (%s and %s) c'
                           ' offset 0) c %s limit %s)', source, matches, newest, wanted) into ids;
        end if;

        if cardinality(words) = 1 then
            ids := ids || evalcore.named_calls(words[1]);
        end if;
        source := source || format(' and c.id = any (evalcore.call_ids(%L))', ids);
    end if;

    execute format('select json_agg(json_build_array(c.id::text, c.created_at, c.intent, c.user_message,'
                   ' c.response_text %1$s) %2$s) from (%3$s %2$s limit %4$s) c',
        case when (a->>'whole')::boolean then ', c.agent, c.model, c.latency_ms, c.total_tokens, c.message_id::text,'
            ' c.conversation_id::text, c.org_id, c.person_id, c.person_name, c.department, c.retrieved, c.system_prompt'
        end, newest, source, wanted) into page;
    return json_build_object('rows', coalesce(page, '[]'), 'stopped_at', stopped_at);
end $$;
