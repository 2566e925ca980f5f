-- What may explain an intent's thumbs-down: the documents retrieved, and changes of the agent.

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
        select coalesce(json_agg(d), '[]') from (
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

-- For each bucket, how many calls of a sample had each model, version and line of the prompt. Values in under a tenth
-- of the calls are left out, such as a line with the user's name.
create function public.evalcore_count_versions(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    bounds timestamptz[] := evalcore.texts(a->'bounds');
    counts json;
begin
    perform evalcore.prefer_workers();
    execute $count$
        with sample as materialized (
            select width_bucket(created_at, $2) - 1 as bucket, model, agent, system_prompt from evalcore.calls($1)
            where created_at >= $3 and created_at < $4 and hashtext(id::text) % $5 = 0
        ), counted as (
            select bucket, kind, value, count(*) as calls
            from sample, lateral (
                values ('call', ''), ('model', model), ('version', agent)
                union select 'prompt', hashtext(line)::text from string_to_table(system_prompt, E'\n') line
            ) seen (kind, value)
            where value is not null group by 1, 2, 3
        )
        select coalesce(json_agg(json_build_object('bucket', bucket, 'kind', kind, 'value', value, 'calls', calls)), '[]')
        from (select *, max(calls) over (partition by bucket) as sampled from counted) c where calls * 10 >= sampled
    $count$ into counts using a->>'org', bounds, bounds[1], bounds[cardinality(bounds)], (a->>'one_in')::integer;
    return counts;
end $$;
