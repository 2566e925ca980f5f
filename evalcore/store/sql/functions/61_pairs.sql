-- A run's results beside those to compare them with, and people's verdicts on the pairs.

create function evalcore.result_json(r evalcore.results, whole boolean) returns json language sql stable as $$
    select json_build_object('id', r.id, 'case', r.item, 'repeat', r.repeat, 'status', r.status, 'reply', r.reply,
        'error', r.error, 'latency_ms', r.latency_ms, 'agent_latency_ms', r.agent_latency_ms, 'tokens', r.tokens,
        'intent', r.intent, 'model', r.model, 'retrieved', r.retrieved, 'agent_version', r.agent_version,
        'created_at', r.created_at, 'system_prompt', case when whole then r.system_prompt end)
$$;

-- Tells whether two results answer the same question after the same history.
create function evalcore.input_print(input jsonb) returns text language sql immutable as $$
    select md5(concat(input->'inbound_text', input->'conversation_history'))
$$;

-- One case in one run. `whole` adds the prompts.
create function evalcore.side(run text, wanted text, whole boolean) returns table (side json) language sql stable as $$
    select json_build_object('run', i.run_id, 'question', i.input->>'inbound_text', 'print', evalcore.input_print(i.input),
        'results', (select coalesce(json_agg(evalcore.result_json(r, whole) order by r.repeat), '[]')
                    from evalcore.standing_results(run) r where r.item = wanted))
    from evalcore.run_items i where i.run_id = run and i.item = wanted offset 0
$$;

-- The reference that a case had at a moment, as a side.
create function evalcore.reference_side(wanted text, moment timestamptz, whole boolean) returns table (side json)
language sql stable as $$
    select json_build_object('question', i.input->>'inbound_text', 'print', evalcore.input_print(i.input),
        'results', json_build_array(evalcore.result_json(r, whole)))
    from evalcore.reference(wanted, moment) r
    cross join lateral (select input from evalcore.run_items where run_id = r.run_id and item = r.item offset 0) i
$$;

create function evalcore.verdicts_json(run text) returns json language sql stable as $$
    select coalesce(json_agg(v order by v.created_at), '[]') from evalcore.verdicts v where v.run_id = run
$$;

-- `base` is a run's id, 'production', or null for each case's success before this run. Runs pair by case id.
create function public.evalcore_pairs(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
    base text := a->>'base';
    wanted text := a->>'item';
    whole boolean := wanted is not null;
begin
    if base <> 'production' then
        perform evalcore.require_run(a->>'org', base);
    end if;
    perform evalcore.plan_look_ups();
    return json_build_object('run', evalcore.run_json(run), 'verdicts', evalcore.verdicts_json(run.id), 'pairs', (
        select coalesce(json_agg(json_build_object(
            'case', i.item, 'name', i.name, 'is_case', i.is_case, 'org_id', i.org_id,
            'conversation_id', i.conversation_id, 'source_log_id', i.source_log_id, 'history_state', i.history_state,
            'input', case when whole or (a->>'histories')::boolean then i.input else i.input - 'conversation_history' end,
            'production', case when whole then i.production else i.production - 'system_prompt' end,
            'current', (select side from evalcore.side(run.id, i.item, whole)),
            'previous', (select side from evalcore.side(earlier.run_id, i.item, whole)),
            'checks', (c.details).checks, 'case_print', case when c.id is not null then evalcore.input_print(c.input) end,
            'reference', (select side from evalcore.reference_side(i.item, 'infinity', whole)),
            'reference_then', (select side from evalcore.reference_side(i.item, run.created_at, whole))
        ) order by i.run_id <> run.id, i.position), '[]')
        from (select distinct on (item) * from evalcore.run_items
              where run_id in (run.id, base) and (wanted is null or item = wanted) order by item, run_id <> run.id) i
        left join lateral (select * from evalcore.cases(null, null, null) c
                           where i.is_case and (c.fields).id = evalcore.case_id(i.item) offset 0) c on true
        cross join lateral (select coalesce(base, (
            select r.run_id from evalcore.results r
            where i.is_case and r.item = i.item and r.run_id <> run.id and r.status = 'ok' and r.created_at < coalesce(
                (select min(own.created_at) from evalcore.results own where own.run_id = run.id and own.item = i.item),
                'infinity')
            order by r.created_at desc limit 1)) as run_id offset 0) earlier));
end $$;

-- Saves a reviewer's verdict, or with none takes it back. Gives the run's verdicts.
create function public.evalcore_judge(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
begin
    if not exists (select from evalcore.run_items where run_id = run.id and item = a->>'item') then
        perform evalcore.fail('not_found', 'That case is not in this run.', 'Open the run again.');
    elsif a->>'verdict' is null then
        delete from evalcore.verdicts where (run_id, item, against, reviewer, blind)
            = (run.id, a->>'item', a->>'against', a->>'reviewer', (a->>'blind')::boolean);
    else
        insert into evalcore.verdicts
        values (run.id, a->>'item', a->>'against', a->>'reviewer', (a->>'blind')::boolean, a->>'verdict', a->>'note')
        on conflict (run_id, item, against, reviewer, blind) do update
            set (verdict, note, created_at) = (excluded.verdict, excluded.note, excluded.created_at);
    end if;
    return evalcore.verdicts_json(run.id);
end $$;

-- A run's verdicts; or, for an intent, those on the newest judged replay of each of its turns.
create function public.evalcore_verdicts(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    if a->>'run' is not null then
        return evalcore.verdicts_json((evalcore.require_run(a->>'org', a->>'run')).id);
    end if;
    return (
        select coalesce(json_agg(verdict), '[]') from (
            select v as verdict, rank() over (
                partition by coalesce(i.source_log_id, i.item) order by r.created_at desc, i.item, v.against desc) as place
            from evalcore.verdicts v join evalcore.run_items i using (run_id, item) join evalcore.runs r on r.id = v.run_id
            where coalesce(i.production->>'intent', '(no intent)') = a->>'intent' and i.production is not null
              and (a->>'org' is null or i.org_id = a->>'org')) ranked
        where place = 1);
end $$;

-- The runs that a case was in, or that have a result in a window, newest first.
create function public.evalcore_runs_of(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    wanted text := a->>'item';
begin
    return (
        select coalesce(json_agg(run.id order by run.created_at desc), '[]') from evalcore.runs run
        where (a->>'org' is null or run.org_id = a->>'org') and exists (
            select from evalcore.results r where r.run_id = run.id and (wanted is null or r.item = wanted)
              and r.created_at >= (a->>'since')::timestamptz and r.created_at < (a->>'until')::timestamptz));
end $$;
