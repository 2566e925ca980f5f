-- What may explain an intent's thumbs-down: documents, releases, a model's diagnosis, and fixes.

-- What a call retrieved, as a list, also where that was logged as JSON text. Null if it is something else.
-- PostgreSQL 15 can tell JSON from other text only by trying, which no parallel query may do.
create function evalcore.retrieved_list(logged jsonb) returns jsonb language plpgsql immutable as $$
begin
    if jsonb_typeof(logged) = 'string' then
        begin
            logged := (logged #>> '{}')::jsonb;
        exception when data_exception then
            return null;
        end;
    end if;
    return case when jsonb_typeof(logged) = 'array' then logged end;
end $$;

create function public.evalcore_documents(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    since timestamptz := a->>'since';
    until timestamptz := a->>'until';
    wanted_intent text := a->>'intent';
    turns record;
    call_ids text[];
    ratings text[];
    indexed boolean := evalcore.has_matching_indexes();
begin
    perform evalcore.prefer_workers();
    execute $count$
        select count(*) as logged,
               count(*) filter (where retrieved = '[]' or as_text ~ '^\s*\[\s*\]\s*$') as empty
        from evalcore.calls($1), lateral (select case when jsonb_typeof(retrieved) = 'string' then retrieved #>> '{}' end) t (as_text)
        where created_at >= $2 and created_at < $3 and coalesce(intent, '(no intent)') = $4
          and (jsonb_typeof(retrieved) = 'array' or as_text ~ '^\s*\[')
    $count$ into turns using org, since, until, wanted_intent;

    perform evalcore.set_join_methods(indexed);
    execute $rated$
        select array_agg(call_id::text), array_agg(rating) from evalcore.ratings($1, $2, $3, false, null, $5)
        where intent = $4 and rating in ('negative', 'positive')
    $rated$ into call_ids, ratings using org, since, until, wanted_intent, indexed;

    return json_build_object('turns', turns.logged, 'retrieved_nothing', turns.empty, 'documents', (
        select coalesce(json_agg(json_build_array(name, negative, positive)), '[]') from (
            select name, count(*) filter (where r.rating = 'negative') as negative,
                   count(*) filter (where r.rating = 'positive') as positive
            from unnest(call_ids, ratings) r (call_id, rating)
            join evalcore.call_rows() c on c.id = evalcore.call_id(r.call_id)
                and (indexed or c.id = any (evalcore.call_ids(call_ids)))
            cross join evalcore.retrieved_list(c.retrieved) list
            -- A turn that retrieved nothing counts under a null name.
            cross join lateral (
                select distinct case when list <> '[]' then coalesce(
                    e->>'title', e->>'id', case when jsonb_typeof(e) <> 'object' then e #>> '{}' end, '(untitled)') end
                from jsonb_array_elements(case when list = '[]' then '[null]' else list end) e) n (name)
            group by name) d));
end $$;

-- For each day, how many of one in `every` calls had each model, version and line of the prompt.
create function public.evalcore_traits(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    bounds timestamptz[] := evalcore.texts(a->'bounds');
    traits json;
begin
    perform evalcore.prefer_workers();
    execute $count$
        with sample as materialized (
            select width_bucket(created_at, $2) as day, model, agent, system_prompt from evalcore.calls($1)
            where created_at >= $3 and created_at < $4 and hashtext(id::text) % $5 = 0
        ), counted as (
            select day, kind, value, count(*) as calls
            from sample, lateral (
                values ('call', ''), ('model', model), ('version', agent)
                union select 'prompt', hashtext(line)::text from string_to_table(system_prompt, E'\n') line
            ) trait (kind, value)
            where value is not null group by 1, 2, 3
        )
        select coalesce(json_agg(json_build_array(day, kind, value, calls)), '[]')
        from (select *, max(calls) over (partition by day) as sampled from counted) c where calls * 10 >= sampled
    $count$ into traits using a->>'org', bounds, bounds[1], bounds[cardinality(bounds)], (a->>'every')::integer;
    return traits;
end $$;

create function public.evalcore_save_diagnoses(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    insert into evalcore.diagnoses (feedback_id, org_id, person_id, person_name, conversation_id, diagnosis, model)
    select feedback_id, coalesce(a->>'org', org_id), person_id, person_name, conversation_id, diagnosis, model
    from jsonb_array_elements(a->'diagnoses') given, jsonb_populate_record(null::evalcore.diagnoses, given)
    where not evalcore.is_erased(a->>'org', given) on conflict do nothing;
    return '{}';
end $$;

-- Stores the vectors in `save`, and gives those of `keys` that are known.
create function public.evalcore_embeddings(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := coalesce(a->>'org', '');
    keys text[] := evalcore.texts(a->'keys');
begin
    insert into evalcore.embeddings (key, org_id, vector)
    select key, org, decode(value, 'base64') from jsonb_each_text(a->'save')
    where not evalcore.is_erased(a->>'org', a->'sources'->key) on conflict do nothing;
    return (select coalesce(json_object_agg(key, encode(vector, 'base64')), '{}')
            from evalcore.embeddings where key = any (keys) and org_id = org);
end $$;

create function public.evalcore_mark_fix(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    fix evalcore.fixes;
begin
    -- A double click sends the same mark twice, perhaps at once.
    perform pg_advisory_xact_lock(hashtext('evalcore.fixes'));
    select * into fix from evalcore.fixes
    where (org_id, intent, fixed_on, note, author) is not distinct from
          (a->>'org', a->>'intent', (a->>'fixed_on')::date, a->>'note', a->>'author');
    if not found then
        insert into evalcore.fixes (org_id, intent, fixed_on, note, author)
        values (a->>'org', a->>'intent', (a->>'fixed_on')::date, a->>'note', a->>'author') returning * into fix;
    end if;
    return to_json(fix);
end $$;

-- Locks a mark that the caller may change. An organisation sees the marks for all, but changes only its own.
create function evalcore.fix_to_change(a jsonb) returns uuid language plpgsql as $$
declare
    org text := a->>'org';
    fix evalcore.fixes;
begin
    select * into fix from evalcore.fixes where id::text = a->>'id' and (org_id <> org) is not true for update;
    if not found then
        perform evalcore.fail('not_found', 'That fix mark does not exist.', 'It may have been removed already.');
    elsif org is not null and fix.org_id is null then
        perform evalcore.fail('input', 'That fix mark holds for all organisations, so one of them cannot change it.',
            'Change it where all organisations are in view.');
    end if;
    return fix.id;
end $$;

create function public.evalcore_edit_fix(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    wanted uuid := evalcore.fix_to_change(a);
    fix evalcore.fixes;
begin
    update evalcore.fixes set fixed_on = (a->>'fixed_on')::date, note = a->>'note', author = a->>'author'
    where id = wanted returning * into fix;
    return to_json(fix);
end $$;

create function public.evalcore_remove_fix(args text) returns json language plpgsql as $$
declare
    wanted uuid := evalcore.fix_to_change(evalcore.args(args));
begin
    delete from evalcore.fixes where id = wanted;
    return '{}';
end $$;
