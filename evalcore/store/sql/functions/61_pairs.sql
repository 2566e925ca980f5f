-- A run's results beside those to compare them with, and people's verdicts on the pairs.

create function evalcore.result_json(r evalcore.results, whole boolean) returns json language sql stable as $$
    select json_build_object('id', r.id, 'case', r.item, 'repeat', r.repeat, 'status', r.status, 'reply', r.reply,
        'error', r.error, 'latency_ms', r.latency_ms, 'agent_latency_ms', r.agent_latency_ms, 'tokens', r.tokens,
        'intent', r.intent, 'model', r.model, 'retrieved', r.retrieved, 'agent_version', r.agent_version,
        'created_at', r.created_at, 'system_prompt', case when whole then r.system_prompt end)
$$;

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

-- One case in one run. `whole` adds the prompts.
create function evalcore.side(run text, wanted text, whole boolean) returns table (side json) language sql stable as $$
    select json_build_object('run', i.run_id, 'question', i.input->>'inbound_text', 'fingerprint', evalcore.input_fingerprint(i.input),
        'results', (select coalesce(json_agg(evalcore.replayed_turn_json(r, i.input, whole) order by r.repeat), '[]')
                    from evalcore.standing_results(run) r where r.item = wanted))
    from evalcore.run_items i where i.run_id = run and i.item = wanted offset 0
$$;

-- Some results of one case in one run, as a side.
create function evalcore.side_of(ids uuid[], whole boolean) returns table (side json) language sql stable as $$
    select json_build_object('run', i.run_id, 'question', i.input->>'inbound_text', 'fingerprint', evalcore.input_fingerprint(i.input),
        'results', (select json_agg(evalcore.replayed_turn_json(r, i.input, whole) order by r.repeat)
                    from evalcore.results r where r.id = any (ids)))
    from evalcore.results one
    cross join lateral (select * from evalcore.run_items where run_id = one.run_id and item = one.item offset 0) i
    where one.id = ids[1]
$$;

create function evalcore.verdicts_json(run text) returns json language sql stable as $$
    select coalesce(json_agg(v order by v.created_at), '[]') from evalcore.verdicts v where v.run_id = run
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
            'case', i.item, 'name', i.name, 'is_case', i.is_case, 'is_variation', i.is_variation, 'org_id', i.org_id,
            'feedback_id', i.feedback_id,
            'conversation_id', i.conversation_id, 'source_log_id', i.source_log_id, 'history_state', i.history_state,
            'input', case when whole or (a->>'histories')::boolean then i.input else i.input - 'conversation_history' end,
            'production', case when whole then i.production else i.production - 'system_prompt' end,
            'current', (select side from evalcore.side(run.id, i.item, whole)),
            'previous', case when base is null then (select side from evalcore.side_of(i.previous, whole))
                             else (select side from evalcore.side(base, i.item, whole)) end,
            'reference_then', (select side from evalcore.side_of(array[i.reference], whole)),
            'reference', (select side from evalcore.reference(i.item, 'infinity') r, evalcore.side_of(array[r.id], false)),
            'withdrawn', c.id is not null and not exists (select from evalcore.approvals where result_id = i.reference offset 0),
            'checks_then', i.checks, 'checks', (c.details).checks,
            'case_fingerprint', case when c.id is not null then evalcore.input_fingerprint(c.input) end
        ) order by i.run_id <> run.id, i.position), '[]')
        from (select distinct on (item) * from evalcore.run_items
              where run_id in (run.id, base) and (wanted is null or item = wanted) order by item, run_id <> run.id) i
        left join lateral (select * from evalcore.cases(null, null, null) c
                           where i.is_case and (c.fields).id = evalcore.case_id(i.item) offset 0) c on true));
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
        delete from evalcore.verdicts where (run_id, item, against, reviewer_id, blind)
            = (run.id, a->>'item', a->>'against', a->>'reviewer_id', (a->>'blind')::boolean);
    else
        insert into evalcore.verdicts (run_id, item, against, reviewer_id, reviewer, blind, verdict, note, repeat, against_repeat)
        select run.id, item, against, reviewer_id, reviewer, blind, verdict, note, repeat, against_repeat
        from jsonb_populate_record(null::evalcore.verdicts, a)
        on conflict (run_id, item, against, reviewer_id, blind) do update set (reviewer, verdict, note, created_at)
            = (excluded.reviewer, excluded.verdict, excluded.note, excluded.created_at);
    end if;
    return evalcore.verdicts_json(run.id);
end $$;

create function public.evalcore_sign_verdicts(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    update evalcore.verdicts v set reviewer = a->>'reviewer' from evalcore.runs r
    where v.reviewer_id = a->>'reviewer_id' and r.id = v.run_id and (a->>'org' is null or r.org_id = a->>'org');
    return '{}';
end $$;

-- A run's verdicts; or, for an intent, those on the newest judged replay of each of its turns, as they were asked.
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
                partition by i.source_log_id, case when i.source_log_id is null then coalesce(i.feedback_id, i.item) end
                order by r.created_at desc, i.item, v.against desc) as place
            from evalcore.verdicts v join evalcore.run_items i using (run_id, item) join evalcore.runs r on r.id = v.run_id
            where i.production is not null and not i.is_variation
              and (i.input->>'inbound_text' <> i.production->>'question') is not true
              and a->>'intent' = case when i.source_log_id is null then '(unmatched)'
                                      else coalesce(i.production->>'intent', '(no intent)') end
              and (a->>'org' is null or i.org_id = a->>'org')) ranked
        where place = 1);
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
