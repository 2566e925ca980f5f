-- Generates the mapping layer: call_rows(), message_rows(), feedback_rows() and case_rows(), which give the
-- team's tables our names. They have string bodies, so that they do not block the team's ALTER TABLE as a view
-- would, and no SET clause, so that the planner inlines them and uses the tables' indexes.

-- A diagnosis kept as JSON, as a person would read it.
create function evalcore.prose(value jsonb) returns text language sql immutable parallel safe as $$
    select case jsonb_typeof(value)
        when 'object' then (select case count(*) when 1 then min(v) else string_agg(k || ': ' || v, E'\n') end
                            from jsonb_each_text(value) e (k, v) where v ~ '\S')
        when 'array' then (select string_agg(v, E'\n') from jsonb_array_elements_text(value) v)
        else value #>> '{}' end
$$;

-- A json column keeps escapes as they were written, also those of NUL and of half an emoji, which jsonb refuses.
create function evalcore.jsonb_sql(value text, type text) returns text language sql immutable as $$
    select case type when 'jsonb' then value when 'json' then format(
        $e$regexp_replace(replace(%s::text, '\\', '\u005c'), %L, '\\ufffd', 'gi')::jsonb$e$, value,
        '\\u(0000|d[89ab]..(?!\\ud[c-f])|(?<!\\ud[89ab]..\\u)d[c-f]..)')
        else format('to_jsonb(%s)', value) end
$$;

-- In this order, since a question comes before a reply of the same time.
create type evalcore.role as enum ('user', 'assistant');

-- A message's role, which is null for one that is neither a user's nor the agent's, such as a tool's.
create function evalcore.role_sql(value text, messages text, mapping jsonb) returns text language plpgsql stable as $$
declare
    role text := format('lower(btrim(%s::text))', value);
    agent text[] := evalcore.texts(mapping->'agent');
    users text[] := coalesce(evalcore.texts(mapping->'user'),
        '{user,human,customer,client,visitor,guest,contact,member,employee,person,end_user,gebruiker,klant}');
    named boolean := mapping ? 'user';
begin
    if not named then
        execute format('select bool_or(role = any ($1)) from (select %s as role from %s limit 10000) some_rows', role, messages)
            into named using users;
    end if;
    -- Where the table has its own word for a user, everyone is one but those that no person could be.
    return format($e$case when %1$s = any (%2$L) then 'assistant'::evalcore.role when %3$s then 'user' end$e$, role, agent, case
        when coalesce(named, 'assistant' = any (agent)) then format('%s = any (%L)', role, users)
        else role || $e$ !~ '^(system|developer|tool|function|reasoning|thinking|event)'$e$ end);
end $$;

-- Text as an id of that family, or null where it cannot be one.
create function evalcore.id_sql(value text, family text) returns text language sql immutable as $$
    select format(case family
        when 'uuid' then $id$case when %1$s ~* '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' then (%1$s)::uuid end$id$
        when 'bigint' then $id$case when %1$s ~ '^-?[0-9]{1,19}$' then
            case when abs((%1$s)::numeric) < 2::numeric ^ 63 then (%1$s)::bigint end end$id$
        else '%1$s' end, value)
$$;

-- Message ids keep their own type, so that joins use indexes, unless the three tables disagree.
create function evalcore.message_family(shape jsonb) returns text language sql immutable as $$
    select case count(distinct family) when 1 then min(family) else 'text' end
    from unnest(array[shape #>> '{calls,columns,message_id,family}', shape #>> '{messages,columns,id,family}',
                      shape #>> '{feedback,columns,message_id,family}']) family
$$;

-- How each field is read from its table, and as which type.
create function evalcore.readings()
returns table (part text, field text, type text, expression text) language sql stable as $$
    select f.part, case when f.kind = 'role' then 'role' else f.field end,
        case when f.kind = 'time' then 'timestamptz' when f.kind = 'amount' then 'bigint'
             when f.kind = 'json' then 'jsonb' when f.kind = 'role' then 'evalcore.role'
             when native then c->>'type'
             when f.kind in ('id', 'message') then 'text' || coalesce(' collate ' || (c->>'collation'), '')
             else 'text' end,
        case when c is null then 'null'
             when native or c->>'type' = 'timestamp with time zone' then name
             when f.kind = 'time' then format('(%s at time zone %L)', name, coalesce(mapping->>'timezone', 'UTC'))
             when f.kind = 'amount' then name || '::bigint'
             when f.kind = 'json' then as_json
             when f.kind = 'label' then format($e$nullif(btrim(%s), '')$e$, as_text)
             when f.kind = 'prose' and c->>'type' like 'json%' then format('evalcore.prose(%s)', as_json)
             when f.kind = 'role' and c->>'type' = 'boolean' and mapping #> '{messages,agent}' is null then
                format($e$case when %1$s then 'assistant'::evalcore.role when not %1$s then 'user' end$e$, name)
             when f.kind = 'role' then evalcore.role_sql(name, shape #>> '{messages,table}', mapping->'messages')
             when f.kind = 'rating' then format($e$case
                when %1$s = any (%3$L) then 'positive' when %1$s = any (%2$L) then 'negative'
                -- Only another spelling needs tidying, which is slow.
                when lower(btrim(%1$s) collate "C") = any (%2$L) then 'negative'
                when lower(btrim(%1$s) collate "C") = any (%3$L) then 'positive'
                else nullif(btrim(%1$s), '') end$e$, as_text,
                coalesce(evalcore.texts(mapping #> '{feedback,negative}'), '{negative}'),
                coalesce(evalcore.texts(mapping #> '{feedback,positive}'), '{positive}'))
             else format('(%s)', as_text) end
    from evalcore.installation, evalcore.fields() f,
        lateral (select shape->f.part->'columns'->f.field as c) found,
        lateral (select quote_ident(c->>'name') as name, c->>'family' <> 'text' and (
            f.kind = 'id' or f.kind = 'message' and evalcore.message_family(shape) <> 'text') as native) how,
        evalcore.jsonb_sql(name, c->>'type') as_json,
        lateral (select case when c->>'type' like 'json%' then as_json || $e$ #>> '{}'$e$ else name || '::text' end as as_text) t
$$;

create function evalcore.reading(part text, field text) returns text language sql stable as $$
    select r.expression from evalcore.readings() r where r.part = $1 and r.field = $2
$$;

create function evalcore.make_readers() returns void language plpgsql as $$
declare
    shape jsonb := (select i.shape from evalcore.installation i);
    replay text := $like$like any ('{eval-%,rerun-%}')$like$;
    r record;
begin
    for r in
        select part, rtrim(part, 's') as noun, string_agg(format('%I %s', field, type), ', ') as columns,
               string_agg(format('(%s)::%s as %I', expression, split_part(type, ' collate ', 1), field), ', ') as list
        from evalcore.readings() group by part
    loop
        execute format('create type evalcore.%s_row as (%s)', r.noun, r.columns);
        perform evalcore.define(format('%1$s_rows() returns setof evalcore.%1$s_row', r.noun), 'stable parallel safe',
            format('select * from (select %s from %s) r', r.list, shape->r.part->>'table')
            -- A log with a replay's conversation id is no production call. A uuid cannot be such an id.
            || case when r.part <> 'calls' then ''
                when shape #>> '{calls,columns,conversation_id,family}' = 'text' then
                    format(' where (r.conversation_id %s) is not true', replay)
                when shape #>> '{messages,columns,conversation_id,family}' = 'text' then format(
                    ' where not exists (select from evalcore.message_rows() m'
                    ' where m.id = r.message_id and m.conversation_id %s)', replay)
                else '' end);
    end loop;

    for r in select * from (values
        ('call_id', shape #>> '{calls,columns,id,family}'),
        ('message_id', evalcore.message_family(shape)),
        ('feedback_id', shape #>> '{feedback,columns,id,family}'),
        ('case_id', shape #>> '{cases,columns,id,family}'),
        ('conversation_id', shape #>> '{messages,columns,conversation_id,family}'),
        ('call_conversation_id', coalesce(shape #>> '{calls,columns,conversation_id,family}', 'text'))
    ) v (name, family) loop
        perform evalcore.define(format('%s(text) returns %s', r.name, r.family), 'immutable parallel safe',
            'select ' || evalcore.id_sql('$1', r.family));
        perform evalcore.define(format('%ss(text[]) returns %s[]', r.name, r.family), 'immutable parallel safe',
            format('select array(select evalcore.%s(id) from unnest($1) id)', r.name));
    end loop;

    perform evalcore.define('fold(text) returns text', 'immutable parallel safe', 'select ' || evalcore.fold_sql('$1'));
end $$;

-- For a table that does not number its own rows. A deleted case's number would bring its results along.
create function evalcore.unused_case_id(highest bigint) returns bigint language plpgsql as $$
declare
    id bigint := coalesce(highest, 0) + 1;
begin
    while exists (select from evalcore.run_items where item = id::text)
       or exists (select from evalcore.case_details where case_id = id::text) loop
        id := id + 1;
    end loop;
    return id;
end $$;

-- insert_case(fields), update_case(id, fields) and delete_cases(ids): all that ever writes to a table of the team.
create function evalcore.make_writers() returns void language plpgsql as $$
declare
    cases jsonb := (select shape->'cases' from evalcore.installation);
    zone text := (select coalesce(mapping->>'timezone', 'UTC') from evalcore.installation);
    id text := evalcore.reading('cases', 'id');
    opening text := E'#variable_conflict use_column\nbegin ';
    w record;
begin
    select string_agg(name, ', ') filter (where new) as names, string_agg(value, ', ') filter (where new) as values,
           string_agg(format('%1$s = case when $1 ? %2$L then %3$s else %1$s end', name, field, value), ', ')
               filter (where field <> 'id') as changes
    into w
    from evalcore.fields() f, lateral (select cases->'columns'->f.field as c, format('($1->>%L)', field) as given) x,
    lateral (select quote_ident(c->>'name') as name,
        case when field = 'id' then not (c->>'filled')::boolean else field not like 'last\_run%' end as new,
        format('(%s)::%s', case
            when field = 'id' and c->>'family' = 'bigint' then
                format('select evalcore.unused_case_id(max(%s)) from %s', id, cases->>'table')
            when field = 'id' then 'gen_random_uuid()'
            when c->>'type' = 'timestamp without time zone' then format('%s::timestamptz at time zone %L', given, zone)
            -- An id of another kind than its column is kept in case_details alone.
            when field like '%\_id' then evalcore.id_sql(given, c->>'family')
            else given end, c->>'type') as value) y
    where f.part = 'cases' and c is not null;

    execute format('create function evalcore.insert_case(jsonb, out text) language plpgsql as %L', format(
        opening || 'insert into %s (%s) values (%s) returning %s::text into $2; end', cases->>'table', w.names, w.values, id));
    execute format('create function evalcore.update_case(jsonb, text) returns void language plpgsql as %L', format(
        opening || $body$
            if $1 ? 'last_run_response' and evalcore.cases_are_public() then
                raise exception 'anyone with the publishable key can read that table';
            end if;
            update %s set %s where %s = evalcore.case_id($2);
        end $body$, cases->>'table', w.changes, id));
    perform evalcore.define('delete_cases(text[]) returns void', '',
        format('delete from %s where %s = any (evalcore.case_ids($1))', cases->>'table', id));
end $$;

-- The optional indexes. None holds free text in a B-tree, where a long value would make the agent's insert fail.
create function evalcore.wanted_indexes() returns jsonb language sql stable as $$
    select jsonb_agg(jsonb_build_object(
        'purpose', purpose, 'helps', helps, 'part', part, 'table', shape->part->>'table',
        'schema', t.relnamespace::regnamespace::text, 'buildable', t.relkind in ('r', 'm'),
        -- The name follows the definition, so that an index on a column's former type is not taken for this one.
        'name', format('evalcore_%s_%s', purpose, left(md5((shape->part->>'table') || keys), 6)),
        'keys', keys, 'trigram', fields[1] = 'user_message',
        'column', case when fields[1] <> 'user_message' and (
            c->>'type' in ('text', 'character varying') or evalcore.reading(part, fields[1]) = quote_ident(c->>'name')
        ) then c->>'name' end))
    from evalcore.installation, (values
        ('calls_time', 'calls', '{created_at,id}'::text[], 'search, exports and counting calls'),
        ('calls_message', 'calls', '{message_id}', 'matching ratings to calls'),
        ('calls_conversation', 'calls', '{conversation_id}', 'finding a conversation by its id'),
        ('calls_question', 'calls', '{user_message}', 'searching for rare words'),
        ('messages_id', 'messages', '{id}', 'matching ratings to messages'),
        ('messages_conversation', 'messages', '{conversation_id,created_at}', 'opening a call with its history'),
        ('feedback_time', 'feedback', '{created_at}', 'counting ratings'),
        ('feedback_message', 'feedback', '{message_id,created_at}', 'finding a message''s newest rating')
    ) v (purpose, part, fields, helps),
    lateral (select shape->part->'columns'->fields[1] as c) found,
    lateral (select case when fields[1] = 'user_message' then evalcore.fold_sql(evalcore.reading(part, fields[1]))
        else (select string_agg(evalcore.reading(part, field), ', ' order by n)
              from unnest(fields) with ordinality u (field, n)) end as keys) k,
    pg_class t
    where c is not null and t.oid = to_regclass(shape->part->>'table')
$$;

do $$
declare
    given jsonb := nullif(current_setting('evalcore.mapping'), '');
    chosen jsonb := coalesce(given, (select mapping from evalcore.installation));
begin
    perform now() at time zone coalesce(chosen->>'timezone', 'UTC');
    perform evalcore.make_cases_table(chosen);
    update evalcore.installation set mapping = chosen, shape = evalcore.inspect(chosen) where only_row;
    update evalcore.installation set indexes = evalcore.wanted_indexes() where only_row;
    perform evalcore.make_readers(), evalcore.make_writers();
end $$;
