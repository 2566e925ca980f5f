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

-- Whether an id keeps the type of its column, as a uuid or a number. Any other is read as text.
create function evalcore.keeps_type(kind text, col jsonb, shape jsonb) returns boolean language sql immutable as $$
    select col->>'family' <> 'text' and (kind = 'id' or kind = 'message' and evalcore.message_family(shape) <> 'text')
$$;

-- The type that a field has in the mapping layer. `col` is what inspect() found of its column.
create function evalcore.type_sql(kind text, col jsonb, shape jsonb) returns text language sql immutable as $$
    select case when evalcore.keeps_type(kind, col, shape) then col->>'type'
                when kind in ('id', 'message') then 'text' || coalesce(' collate ' || (col->>'collation'), '')
                when kind = 'time' then 'timestamptz'
                when kind = 'amount' then 'bigint'
                when kind = 'json' then 'jsonb'
                when kind = 'role' then 'evalcore.role'
                else 'text' end
$$;

create function evalcore.rating_sql(value text, mapping jsonb) returns text language sql immutable as $$
    select format($e$case
        when %1$s = any (%3$L) then 'positive' when %1$s = any (%2$L) then 'negative'
        when lower(btrim(%1$s) collate "C") = any (%2$L) then 'negative'
        when lower(btrim(%1$s) collate "C") = any (%3$L) then 'positive'
        else nullif(btrim(%1$s), '') end$e$,
        -- The exact spelling is tried first, since tidying every value is slow.
        value, coalesce(evalcore.texts(mapping->'negative'), '{negative}'), coalesce(evalcore.texts(mapping->'positive'), '{positive}'))
$$;

-- The expression that reads a field from its table.
create function evalcore.reading(part text, field text) returns text language plpgsql stable as $$
declare
    kind text := (select f.kind from evalcore.fields() f where (f.part, f.field) = ($1, $2));
    shape jsonb := (select i.shape from evalcore.installation i);
    mapping jsonb := (select i.mapping from evalcore.installation i);
    col jsonb := shape->part->'columns'->field;
    name text := quote_ident(col->>'name');
    is_json boolean := col->>'type' like 'json%';
    as_json text := evalcore.jsonb_sql(name, col->>'type');
    as_text text := case when is_json then as_json || $e$ #>> '{}'$e$ else name || '::text' end;
begin
    if col is null then
        return 'null';
    elsif evalcore.keeps_type(kind, col, shape) or col->>'type' = 'timestamp with time zone' then
        return name;
    elsif kind = 'role' and col->>'type' = 'boolean' and mapping #> '{messages,agent}' is null then
        return format($e$case when %1$s then 'assistant'::evalcore.role when not %1$s then 'user' end$e$, name);
    elsif kind = 'role' then
        return evalcore.role_sql(name, shape #>> '{messages,table}', mapping->'messages');
    elsif kind = 'rating' then
        return evalcore.rating_sql(as_text, mapping->'feedback');
    end if;
    return case when kind = 'time' then format('(%s at time zone %L)', name, coalesce(mapping->>'timezone', 'UTC'))
                when kind = 'amount' then name || '::bigint'
                when kind = 'json' then as_json
                when kind = 'label' then format($e$nullif(btrim(%s), '')$e$, as_text)
                when kind = 'prose' and is_json then format('evalcore.prose(%s)', as_json)
                else format('(%s)', as_text) end;
end $$;

create function evalcore.make_readers() returns void language plpgsql as $$
declare
    shape jsonb := (select i.shape from evalcore.installation i);
    replay text := $like$like any ('{eval-%,rerun-%}')$like$;
    r record;
begin
    for r in
        select part, rtrim(part, 's') as noun, string_agg(format('%I %s', name, type), ', ') as columns,
               string_agg(format('(%s)::%s as %I', evalcore.reading(part, field), split_part(type, ' collate ', 1), name), ', ') as list
        from evalcore.fields(), evalcore.type_sql(kind, shape->part->'columns'->field, shape) type,
             replace(field, 'from_self', 'role') name
        group by part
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

    -- call_id(text) and call_ids(text[]) turn text into the table's own type of id, so that its indexes are used.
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
