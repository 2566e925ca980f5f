-- A run's results beside those to compare them with.

-- A result under the names of the Turn record. `input` is its item's; `whole` adds the history and the prompt.
create function evalcore.replayed_turn_json(r evalcore.results, input jsonb, whole boolean) returns json
language sql stable as $$
    select json_build_object('id', r.id, 'case', r.item, 'repeat', r.repeat, 'status', r.status, 'reply', r.reply,
        'error', r.error, 'latency_ms', r.latency_ms, 'agent_latency_ms', r.agent_latency_ms, 'tokens', r.tokens,
        'intent', r.intent, 'model', r.model, 'retrieved', r.retrieved, 'agent_version', r.agent_version,
        'created_at', r.created_at, 'system_prompt', case when whole then r.system_prompt end,
        'question', coalesce(input->>'inbound_text', ''), 'history', case when whole then input->'conversation_history' end)
$$;

-- Tells whether two results answer the same question after the same history.
create function evalcore.input_fingerprint(input jsonb) returns text language sql immutable as $$
    select md5(concat(input->'inbound_text', input->'conversation_history'))
$$;

-- One case in one run, as a Side.
create function evalcore.run_side(run text, wanted text, whole boolean) returns table (side json) language sql stable as $$
    select json_build_object('kind', 'run', 'run', i.run_id, 'fingerprint', evalcore.input_fingerprint(i.input),
        'results', (select coalesce(json_agg(evalcore.replayed_turn_json(r, i.input, whole) order by r.repeat), '[]')
                    from evalcore.standing_results(run) r where r.item = wanted))
    from evalcore.run_items i where i.run_id = run and i.item = wanted offset 0
$$;

-- Some results of one case in one run, as a Side.
create function evalcore.side_of(kind text, ids uuid[], whole boolean) returns table (side json) language sql stable as $$
    select json_build_object('kind', kind, 'run', i.run_id, 'fingerprint', evalcore.input_fingerprint(i.input),
        'results', (select json_agg(evalcore.replayed_turn_json(r, i.input, whole) order by r.repeat)
                    from evalcore.results r where r.id = any (ids)))
    from evalcore.results one
    cross join lateral (select * from evalcore.run_items where run_id = one.run_id and item = one.item offset 0) i
    where one.id = ids[1]
$$;

-- `base` is a run's id, 'production', or null for each case's success before this run began. Runs pair by case id.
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
    perform evalcore.force_index_scans();
    return json_build_object('run', evalcore.run_json(run), 'verdicts', evalcore.verdicts_json(run.id), 'pairs', (
        select coalesce(json_agg(json_build_object(
            'case', i.item, 'name', i.name, 'is_variation', i.is_variation, 'org_id', i.org_id,
            'conversation_id', i.conversation_id, 'source_log_id', i.source_log_id, 'feedback_id', i.feedback_id,
            'person_id', i.input->'person_id', 'person_name', i.input->'person_name', 'department', i.input->'department',
            'question', coalesce(i.input->>'inbound_text', ''), 'comment', i.production->'comment',
            'history', case when whole or (a->>'histories')::boolean then i.input->'conversation_history' end,
            'history_state', i.history_state,
            'case_state', case when not i.is_case then 'none' when c.id is null then 'deleted'
                when evalcore.input_fingerprint(c.input) = evalcore.input_fingerprint(i.input) then 'unchanged' else 'changed' end,
            'current', (select side from evalcore.run_side(run.id, i.item, whole)),
            'previous', case when base <> 'production' then (select side from evalcore.run_side(base, i.item, whole))
                else coalesce(
                    case when base is null then (select side from evalcore.side_of('run', i.previous, whole)) end,
                    case when i.production->>'reply' is not null then json_build_object('kind', 'production', 'results',
                        array[case when whole then i.production else i.production - 'system_prompt' end]) end) end,
            'reference_then', (select side from evalcore.side_of('reference', array[i.reference], whole)),
            'reference', (select side from evalcore.reference(i.item, 'infinity') r,
                                           evalcore.side_of('reference', array[r.id], false)),
            'withdrawn', c.id is not null and not exists (select from evalcore.approvals where result_id = i.reference offset 0),
            'checks_then', nullif(i.checks, '{}'), 'checks', nullif((c.details).checks, '{}')
        ) order by i.run_id <> run.id, i.position), '[]')
        from (select distinct on (item) * from evalcore.run_items
              where run_id in (run.id, base) and (wanted is null or item = wanted) order by item, run_id <> run.id) i
        left join lateral (select * from evalcore.cases(null, null, null) c
                           where i.is_case and (c.fields).id = evalcore.case_id(i.item) offset 0) c on true));
end $$;

-- The runs that have a result in a window, newest first.
create function public.evalcore_runs_of(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return (
        select coalesce(json_agg(run.id order by run.created_at desc), '[]') from evalcore.runs run
        where (a->>'org' is null or run.org_id = a->>'org') and exists (
            select from evalcore.results r where r.run_id = run.id
              and r.created_at >= (a->>'since')::timestamptz and r.created_at < (a->>'until')::timestamptz));
end $$;
