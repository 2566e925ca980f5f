-- What every API function starts with.

-- PostgREST hands this error code on with its message, detail and hint.
create function evalcore.fail(kind text, cause text, remedy text) returns void language plpgsql as $$
begin
    raise exception using errcode = '22023', detail = kind, message = cause, hint = remedy;
end $$;

-- Parses an API function's one argument, and checks that the caller and this database fit each other.
create function evalcore.args(args text) returns jsonb language plpgsql as $$
declare
    a jsonb := args::jsonb;
    expected text[] := coalesce(evalcore.texts(a->'migrations'), '{}');  -- the first release sends none
    installed record;
    org_type text;
begin
    select migrations, revision, shape into installed from evalcore.installation;
    if not installed.migrations <@ expected then
        perform evalcore.fail('store', 'This database was set up by a newer evalcore.', 'Upgrade evalcore.');
    elsif not expected <@ installed.migrations or (a->'revisions' ? installed.revision) is not true then
        perform evalcore.fail('setup', 'This database was set up by another version of evalcore.',
            'Run `evalcore setup`; it keeps all cases and results.');
    end if;

    if a->>'org' is not null then
        org_type := coalesce(installed.shape #>> '{calls,columns,org_id,type}',
                             installed.shape #>> '{messages,columns,org_id,type}');
        if org_type is null then
            perform evalcore.fail('input',
                'An organisation is set, but neither the call logs nor the messages have an org_id column.',
                'Name that column in a mapping file (`evalcore setup --map FILE`), or unset EVALCORE_ORG_ID.');
        elsif org_type = 'uuid' then
            a := a || jsonb_build_object('org', lower(a->>'org'));
        end if;
    end if;

    begin
        perform set_config('timezone', a->>'zone', true);
    exception when invalid_parameter_value then
        -- The zone only decides which offset a time is written with.
        perform set_config('timezone', 'UTC', true);
    end;
    return a;
end $$;

create function evalcore.texts(list jsonb) returns text[] language sql immutable parallel safe as $$
    select case when jsonb_typeof(list) = 'array' then array(select jsonb_array_elements_text(list)) end
$$;

-- Makes a SQL function whose body is only known during set-up.
create function evalcore.define(signature text, options text, body text) returns void language plpgsql as $$
begin
    execute format('create function evalcore.%s language sql %s as %L', signature, options, body);
end $$;
