-- What is connected, and how well it fits.

-- Tells evalcore's functions from any other service that answers with JSON.
create function public.evalcore_hello(args text) returns json language sql as $$
    select '{"evalcore": true}'::json
$$;

-- The first and the last call of a large table, so that it can be counted in pieces.
create function evalcore.call_span() returns jsonb language plpgsql stable as $$
begin
    if evalcore.estimated_rows('calls') < 50000 or not evalcore.indexed('calls_time') then
        return null;
    end if;
    -- The oldest few are passed over, so that a wrong date does not widen the span.
    return jsonb_build_array(
        (select created_at from evalcore.call_rows() where created_at >= '1970-01-01Z' order by created_at offset 1000 limit 1),
        (select created_at from evalcore.call_rows() where created_at <= now() order by created_at desc limit 1));
end $$;

create function evalcore.status() returns jsonb language sql stable as $$
    select jsonb_build_object(
        'version', version, 'postgres', current_setting('server_version'), 'role', current_user,
        'tables', (select jsonb_object_agg(key, value->'table') from jsonb_each(shape)),
        'estimated_rows', (select jsonb_object_agg(key, evalcore.estimated_rows(key)) from jsonb_object_keys(shape) key),
        'absent', array(select part || '.' || field from evalcore.fields() where not shape->part->'columns' ? field),
        'call_span', evalcore.call_span(),
        'missing_indexes', array(
            select wanted || jsonb_build_object('replaces', array(
                select c.relname from pg_index i join pg_class c on c.oid = i.indexrelid
                where i.indrelid = to_regclass(wanted->>'table') and c.relname <> wanted->>'name'
                  and c.relname ~ format('^evalcore_%s_[0-9a-f]{6}$', wanted->>'purpose')))
            from evalcore.missing_indexes() wanted),
        'trigram_schema', (select extnamespace::regnamespace::text from pg_extension where extname = 'pg_trgm'))
    from evalcore.installation
$$;

-- `choices` adds what the pages' pickers offer, from the newest calls.
create function public.evalcore_status(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
begin
    if (a->>'choices')::boolean is not true then
        return evalcore.status();
    end if;
    return evalcore.status() || (
        with recent as materialized (
            select intent, org_id, message_id, created_at from evalcore.calls(org)
            where created_at between '1970-01-01Z' and now() + interval '1 day' order by created_at desc limit 20000)
        select jsonb_build_object(
            'newest_call', (select max(created_at) from recent),
            'intents', array(select distinct coalesce(intent, '(no intent)') from recent order by 1 limit 1000),
            'organisations', array(
                select distinct id from (
                    select org_id from recent
                    union select (select m.org_id from evalcore.message_rows() m where m.id = r.message_id)
                    from (select message_id from recent where org_id is null limit 2000) r) found (id)
                where id is not null order by 1 limit 1000)));
end $$;

-- The GRANTs that the caller lacks. It reads the catalog, since a name in a closed schema cannot be looked up.
create function evalcore.missing_grants() returns setof text language sql stable as $$
    select distinct format('grant %s on %s to %I;', rights, object, current_user)
    from evalcore.installation, jsonb_each(shape) found (part, mapped), parse_ident(mapped->>'table') name
    join pg_namespace n on n.nspname = name[1]
    join pg_class t on t.relnamespace = n.oid and t.relname = name[2],
    lateral (
        select 'usage', format('schema %I', n.nspname) where not has_schema_privilege(n.oid, 'usage')
        union all
        select string_agg(r, ', '), mapped->>'table' from unnest('{select,insert,update,delete}'::text[]) r
        where (r = 'select' or part = 'cases') and not has_table_privilege(t.oid, r) having count(*) > 0
        union all
        select 'usage', 'sequence ' || s.oid::regclass from pg_depend d join pg_class s on s.oid = d.objid
        where part = 'cases' and d.refobjid = t.oid and d.deptype = 'a'
          and case when s.relkind = 'S' then not has_sequence_privilege(s.oid, 'usage') end
    ) missing (rights, object)
    order by 1
$$;

-- What keeps the caller from the team's tables, and whether those still are as set-up found them.
create function public.evalcore_access(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    grants text[] := array(select evalcore.missing_grants());
begin
    if cardinality(grants) > 0 then
        return json_build_object('not_granted', grants);
    end if;
    return (
        select json_build_object(
            'changed', array(select value->>'table' from jsonb_each(evalcore.inspect(mapping)) where value <> shape->key),
            'shut_out', array(select value->>'table' from jsonb_each(shape)
                              where row_security_active(to_regclass(value->>'table'))),
            'cases_are_public', evalcore.cases_are_public())
        from evalcore.installation);
end $$;

-- The roles that count as neither a user's nor the agent's, among some of the messages.
create function evalcore.other_roles() returns text[] language plpgsql stable as $$
declare
    messages jsonb := (select shape->'messages' from evalcore.installation);
    roles text[];
begin
    execute format($roles$
        select array(select distinct coalesce(left(%I::text, 40), 'NULL') from (select * from %s limit 10000) some_rows
                     where %s is null order by 1 limit 10)
    $roles$, messages #>> '{columns,from_self,name}', messages->>'table', evalcore.reading('messages', 'from_self')) into roles;
    return roles;
end $$;

create function public.evalcore_health(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    newest text[] := array(select id::text from evalcore.feedback_rows() f where (f.org_id <> org) is not true
                           order by created_at desc limit 2000);
    lookalikes bigint;
    indexed boolean := evalcore.has_matching_indexes();
begin
    -- A production call with a recent replay's question and reply, logged at the time of that replay.
    with r as (
          select r.*, i.input->>'inbound_text' as question, i.source_log_id, runs.created_at as started_at
          from evalcore.results r join evalcore.run_items i using (run_id, item) join evalcore.runs on runs.id = r.run_id
          where r.status = 'ok' and runs.kind <> 'adopted' and (org is null or i.org_id = org)
          order by r.created_at desc limit 200)
    select count(distinct c.id) into lookalikes
    from r join evalcore.calls(org) c on c.user_message = r.question and c.response_text = r.reply
     and c.id::text is distinct from r.source_log_id and c.created_at >= r.started_at
     -- Said again for all of them at once, so that the index on time is used.
     and c.created_at between (select min(started_at) from r) and (select max(created_at) from r) + interval '10 s'
     and c.created_at between r.created_at - (r.latency_ms + 3000) * interval '1 ms' and r.created_at + interval '10 s';

    perform evalcore.set_join_methods(indexed);
    return (
        with rated as materialized (select * from evalcore.ratings(org, '-infinity', 'infinity', false, newest, indexed))
        select json_build_object(
            'ratings', (select count(*) from rated), 'matched', (select count(call_id) from rated),
            'unknown_ratings', array(select distinct left(rating, 40) from rated
                                     where rating not in ('negative', 'positive') order by 1 limit 10),
            'replaced', (select count(*) - count(distinct message_id) from evalcore.feedback_rows()
                         where id = any (evalcore.feedback_ids(newest)) and message_id is not null),
            'other_roles', evalcore.other_roles(), 'lookalikes', lookalikes,
            'replays_show', (select shape #>> '{calls,columns,conversation_id,family}' is not distinct from 'text'
                             from evalcore.installation)));
end $$;
