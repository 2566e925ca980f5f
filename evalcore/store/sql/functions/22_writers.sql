-- Generates insert_case(), update_case() and delete_cases(): all that ever writes to a table of the team.
-- They are generated because the table of cases may have any name, and any names and types for its columns.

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

-- The id for a new case, where the table has no default for it.
create function evalcore.new_id_sql(cases jsonb) returns text language sql stable as $$
    select format('(%s)::%s', case cases #>> '{columns,id,family}'
        when 'bigint' then format(
            'select evalcore.unused_case_id(max(%s)) from %s', evalcore.reading('cases', 'id'), cases->>'table')
        else 'gen_random_uuid()' end, cases #>> '{columns,id,type}')
$$;

-- One field of the JSON object in $1, as a value for its column: ($1->>'department')::text, for instance.
create function evalcore.value_sql(field text, col jsonb, zone text) returns text language plpgsql immutable as $$
declare
    given text := format('($1->>%L)', field);
begin
    if col->>'type' = 'timestamp without time zone' then
        given := format('%s::timestamptz at time zone %L', given, zone);
    elsif field like '%\_id' then
        -- An id that does not fit its column, such as "abc" in a uuid, becomes null. case_details still keeps it.
        given := evalcore.id_sql(given, col->>'family');
    end if;
    return format('(%s)::%s', given, col->>'type');
end $$;

create function evalcore.make_writers() returns void language plpgsql as $$
declare
    cases jsonb := (select shape->'cases' from evalcore.installation);
    zone text := (select coalesce(mapping->>'timezone', 'UTC') from evalcore.installation);
    id text := evalcore.reading('cases', 'id');
    template constant text := 'create function evalcore.%s language plpgsql as %L';
    -- The team's column wins where it has the name of one of plpgsql's own variables, such as "found".
    prefer_columns constant text := E'#variable_conflict use_column\n';
    names text[];        -- the columns that an insert fills,
    new_values text[];   -- and with what
    assignments text[];  -- what an update sets
    field text;
    col jsonb;
    value text;
begin
    for field, col in select * from jsonb_each(cases->'columns') where key <> 'id' loop
        value := evalcore.value_sql(field, col, zone);
        -- A field that the JSON lacks keeps its value.
        assignments := assignments || format('%1$I = case when $1 ? %2$L then %3$s else %1$I end', col->>'name', field, value);
        -- A new case has had no run, so those columns keep the table's defaults.
        if field not like 'last\_run%' then
            names := names || quote_ident(col->>'name');
            new_values := new_values || value;
        end if;
    end loop;
    if not (cases #>> '{columns,id,filled}')::boolean then
        names := names || quote_ident(cases #>> '{columns,id,name}');
        new_values := new_values || evalcore.new_id_sql(cases);
    end if;

    -- insert_case(fields) gives the new id.
    execute format(template, 'insert_case(jsonb, out text)', prefer_columns || format($body$
        begin
            insert into %s (%s) values (%s) returning %s::text into $2;
        end $body$, cases->>'table', array_to_string(names, ', '), array_to_string(new_values, ', '), id));

    -- update_case(fields, id)
    execute format(template, 'update_case(jsonb, text) returns void', prefer_columns || format($body$
        begin
            if $1 ? 'last_run_response' and evalcore.cases_are_public() then
                raise exception 'anyone with the publishable key can read that table';
            end if;
            update %s set %s where %s = evalcore.case_id($2);
        end $body$, cases->>'table', array_to_string(assignments, ', '), id));

    perform evalcore.define('delete_cases(text[]) returns void', '',
        format('delete from %s where %s = any (evalcore.case_ids($1))', cases->>'table', id));
end $$;
