-- Finds the team's tables and columns. Set-up builds on the answer, and `doctor` compares it with the stored one.

-- fields(): the list of evalcore/models/log_fields.py, which set-up passes in.
do $$ begin
    perform evalcore.define('fields() returns table (part text, field text, kind text, needed boolean)', 'immutable', format(
        'select * from jsonb_to_recordset(%L) f (part text, field text, kind text, needed boolean)',
        current_setting('evalcore.fields')));
end $$;

create function evalcore.table_name(mapping jsonb, part text) returns text language sql immutable as $$
    select format('%I.%I', coalesce(mapping->part->>'schema', 'public'), coalesce(mapping->part->>'table',
        '{"calls": "ai_call_logs", "messages": "messages", "feedback": "ai_feedback", "cases": "ai_test_cases"}'
            ::jsonb->>part))
$$;

-- Who gave a vote goes by many names, and without it one person's vote would replace another's.
create function evalcore.rater_column(feedback regclass) returns text language sql stable as $$
    select name
    from unnest('{person_id,rater_id,rater,voter_id,voter,rated_by,user_id,userId,author_id,created_by,profile_id,
                  user_email,person_name,user_name}'::text[]) with ordinality usual (name, n)
    join pg_attribute on attrelid = feedback and attname = name and not attisdropped
    order by n limit 1
$$;

create function evalcore.inspect_table(mapping jsonb, part text) returns jsonb language plpgsql stable as $$
declare
    name text := evalcore.table_name(mapping, part);
    renamed jsonb := coalesce(mapping->part->'columns', '{}');
    remedy text := format('Give its name under [%s%%s] in a mapping file, and run `evalcore setup --map FILE`.', part);
    columns jsonb := '{}';
    f record;
begin
    if to_regclass(name) is null then
        perform evalcore.fail('setup', format('The table %s does not exist.', name), format(remedy, ''));
    end if;
    if part = 'feedback' then
        renamed := jsonb_strip_nulls(jsonb_build_object('person_id', evalcore.rater_column(name::regclass))) || renamed;
    end if;
    for f in select key from jsonb_object_keys(renamed) key
             where key not in (select x.field from evalcore.fields() x where x.part = inspect_table.part) loop
        perform evalcore.fail('input', format('The mapping names "%s", which is no field of %s.', f.key, part),
            (select format('Use one of: %s.', string_agg(x.field, ', '))
             from evalcore.fields() x where x.part = inspect_table.part));
    end loop;

    for f in
        select x.*, coalesce(renamed->>x.field, x.field) as wanted, a.attname, t.typcategory,
               format_type(t.oid, -1) as type, x.field = 'id' and (a.atthasdef or a.attidentity <> '') as filled,
               nullif(a.attcollation, 0)::regcollation::text as collation
        from evalcore.fields() x
        left join pg_attribute a on a.attrelid = to_regclass(name) and a.attnum > 0 and not a.attisdropped
                                and a.attname::text = coalesce(renamed->>x.field, x.field)
        left join pg_type d on d.oid = a.atttypid
        left join pg_type t on t.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
        where x.part = inspect_table.part
    loop
        if f.attname is null then
            continue when not f.needed and not renamed ? f.field;
            perform evalcore.fail('setup', format('The table %s has no column "%s".', name, f.wanted),
                format(remedy, '.columns'));
        elsif f.kind = 'time' and f.type not like 'timestamp%' or f.kind = 'amount' and f.typcategory <> 'N' then
            perform evalcore.fail('setup',
                format('The column "%s" of %s is %s, where a %s is needed.', f.wanted, name, f.type,
                       case f.kind when 'time' then 'timestamp' else 'number' end),
                'Map another column, or a view that converts it, and run `evalcore setup --map FILE`.');
        elsif f.kind = 'role' and f.type <> 'boolean' and mapping #> '{messages,agent}' is null then
            perform evalcore.fail('setup', format('The column "%s" of %s is not a boolean.', f.wanted, name),
                'List the values that mean the agent in a mapping file: agent = ["assistant"] under [messages].');
        end if;
        columns := columns || jsonb_build_object(f.field, jsonb_build_object(
            'name', f.attname, 'type', f.type, 'collation', f.collation, 'filled', f.filled,
            'family', case when f.type in ('smallint', 'integer', 'bigint') then 'bigint'
                           when f.type = 'uuid' then 'uuid' else 'text' end));
    end loop;
    return jsonb_build_object('table', name, 'columns', columns);
end $$;

create function evalcore.inspect(mapping jsonb) returns jsonb language sql stable as $$
    select jsonb_object_agg(part, evalcore.inspect_table(mapping, part))
    from unnest(array['calls', 'messages', 'feedback', 'cases']) part
$$;

-- Makes ai_test_cases, closed to the API roles, if the team has none and the mapping names no other.
create function evalcore.make_cases_table(mapping jsonb) returns void language plpgsql as $$
declare
    name text := evalcore.table_name(mapping, 'cases');
    logs jsonb := evalcore.inspect_table(mapping, 'calls')->'columns';
begin
    if to_regclass(name) is not null or mapping->'cases' ?| '{table,columns}'
        or to_regnamespace(quote_ident((parse_ident(name))[1])) is null then
        return;
    end if;
    execute format($table$
        create table %1$s (
            id                   uuid primary key default gen_random_uuid(),
            name                 text not null,
            person_name          text not null,
            department           text,
            conversation_history jsonb not null default '[]',
            inbound_text         text not null,
            source_log_id        %2$s,
            last_run_at          timestamptz,
            last_run_response    text,
            last_run_latency_ms  integer,
            last_run_tokens      integer,
            last_run_call_log_id %2$s,
            org_id               %3$s,
            person_id            %4$s
        );
        alter table %1$s enable row level security
    $table$, name, logs #>> '{id,family}', coalesce(logs #>> '{org_id,family}', 'text'),
        coalesce(logs #>> '{person_id,family}', 'text'));
    perform evalcore.lock_down('table ' || name, 'select, insert, update, delete');
end $$;

-- Supabase's older projects grant everything new to its API roles, and the newer ones nothing.
create function evalcore.lock_down(objects text, rights text) returns void language plpgsql as $$
declare
    role name;
begin
    execute format('revoke all on %s from public', objects);
    for role in select rolname from pg_roles where rolname in ('anon', 'authenticated') loop
        execute format('revoke all on %s from %I', objects, role);
    end loop;
    if to_regrole('service_role') is not null then
        execute format('grant %s on %s to service_role', rights, objects);
    end if;
end $$;
