-- Runs. One worker at a time holds a run, for as long as it keeps saving or reporting in.

-- A fresh process gets time to start.
create function evalcore.is_alive(run evalcore.runs) returns boolean language sql as $$
    select run.state = 'running'
       and clock_timestamp() < run.heartbeat_at + case when run.worker is null then interval '20 s' else interval '6 s' end
$$;

create function evalcore.require_run(org text, wanted text) returns evalcore.runs language plpgsql as $$
declare
    run evalcore.runs;
begin
    select * into run from evalcore.runs r where r.id = wanted and (org is null or r.org_id = org);
    if not found then
        perform evalcore.fail('not_found', format('There is no run %s.', left(wanted, 80)),
            'Pick one from the list of runs.');
    end if;
    return run;
end $$;

-- Of a repeat that was sent again, a reply stands before an error, and then the newest.
create function evalcore.standing_results(run text) returns setof evalcore.results language sql stable as $$
    select distinct on (item, repeat) * from evalcore.results where run_id = run
    order by item, repeat, status <> 'ok', created_at desc
$$;

create function evalcore.run_json(run evalcore.runs) returns jsonb language sql as $$
    select to_jsonb(run) || jsonb_build_object(
        'state', case when run.state = 'running' and not evalcore.is_alive(run) then 'interrupted' else run.state end,
        'cases', items.cases, 'question', case when items.cases = 1 then items.name end, 'ok', done.ok, 'errors', done.errors)
    from (select count(*) as cases, min(name) as name from evalcore.run_items where run_id = run.id) items,
         (select count(*) filter (where status = 'ok') as ok, count(*) filter (where status <> 'ok') as errors
          from evalcore.standing_results(run.id)) done
$$;

-- The newest `limit` runs of each of the `kinds`, or with `run` that one however old it is.
create function public.evalcore_runs(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    if a->>'run' is not null then
        return json_build_array(evalcore.run_json(evalcore.require_run(a->>'org', a->>'run')));
    end if;
    return (
        select coalesce(json_agg(evalcore.run_json(run) || jsonb_build_object('item', item) order by (run).created_at desc), '[]')
        from unnest(evalcore.texts(a->'kinds')) wanted, lateral (
            select r as run, turn.item from evalcore.runs r left join (
                -- A call has the reruns of all its ratings, and a rating those of its call that name no other.
                select run_id, min(item) as item from evalcore.run_items where not is_case and (feedback_id = a->>'feedback'
                    or source_log_id = a->>'call' and (feedback_id is null or a->>'feedback' is null))
                group by run_id) turn on turn.run_id = r.id
            where r.kind = wanted and (a->>'org' is null or r.org_id = a->>'org')
              and (r.state <> 'done' or not (a->>'unfinished')::boolean)
              and (turn.item is not null or coalesce(a->>'call', a->>'feedback') is null)
            order by r.created_at desc limit (a->>'limit')::integer) newest);
end $$;

-- What production answered, also for a case that the team's own code added. A file may name any log as a source,
-- so the organisation is checked.
create function evalcore.production_of(org text, log_id text) returns table (production jsonb) language sql stable as $$
    select jsonb_build_object('question', c.user_message, 'reply', c.response_text, 'intent', c.intent,
        'agent_version', c.agent, 'model', c.model, 'agent_latency_ms', c.latency_ms, 'tokens', c.total_tokens,
        'system_prompt', c.system_prompt, 'retrieved', c.retrieved, 'created_at', c.created_at)
    from evalcore.calls(org) c where c.id = evalcore.call_id(log_id)
$$;

-- The results of the run in which a case last succeeded before a moment.
create function evalcore.last_success(wanted text, moment timestamptz) returns table (results uuid[])
language sql stable as $$
    select array_agg(id) from (
        select distinct on (repeat) id from evalcore.results
        where item = wanted and run_id = (
            select run_id from evalcore.results where item = wanted and status = 'ok' and created_at < moment
            order by created_at desc limit 1)
        order by repeat, status <> 'ok', created_at desc) standing
$$;

-- Freezes what each case asks, and all that its replies will be held against.
create function evalcore.add_cases_to_run(run evalcore.runs, ids text[]) returns void language plpgsql as $$
begin
    insert into evalcore.run_items (run_id, item, position, is_case, name, org_id, conversation_id, source_log_id,
                                    feedback_id, input, history_state, production, checks, reference, previous)
    select run.id, c.id, row_number() over (order by (c.details).position, c.id), true, coalesce((c.fields).name, ''),
           c.org_id, (c.details).conversation_id, c.source_log_id, (c.details).feedback_id, c.input,
           coalesce((c.details).history_state, 'whole'),
           coalesce((c.details).production, (select * from evalcore.production_of(run.org_id, c.source_log_id))),
           (c.details).checks, (select id from evalcore.reference(c.id, run.created_at)),
           (select results from evalcore.last_success(c.id, least(run.created_at,
               case when run.kind = 'adopted' then evalcore.valid_time((c.fields).last_run_at) end)))
    from evalcore.cases(run.org_id, run.suite, ids) c;
end $$;

create function evalcore.last_run_fingerprint(fields evalcore.case_row) returns text language sql immutable as $$
    select md5(concat(extract(epoch from fields.last_run_at), ' ', fields.last_run_response))
$$;

create function evalcore.note_last_runs(ids text[]) returns void language plpgsql as $$
begin
    insert into evalcore.case_details (case_id, mirrored)
    select c.id, evalcore.last_run_fingerprint(c.fields) from evalcore.cases(null, null, ids) c order by c.id
    on conflict (case_id) do update set mirrored = excluded.mirrored;
end $$;

create function evalcore.amount(value bigint) returns integer language sql immutable as $$
    select case when value between 0 and 2147483647 then value::integer end
$$;

-- Keeps a last_run_* that the team's own code wrote as a result, before evalcore writes over it.
create function evalcore.adopt_last_runs(run evalcore.runs, ids text[]) returns void language plpgsql as $$
declare
    adopted evalcore.runs;
begin
    ids := array(select c.id from evalcore.cases(run.org_id, null, ids) c
                 where (c.fields).last_run_response is not null
                   and evalcore.last_run_fingerprint(c.fields) is distinct from (c.details).mirrored);
    if cardinality(ids) = 0 then
        return;
    end if;
    -- Noted before it is copied, so that what the team commits in between is still found next time.
    perform evalcore.note_last_runs(ids);
    insert into evalcore.runs (id, org_id, kind, label, state, created_at)
    values (left(md5(gen_random_uuid()::text), 12), run.org_id, 'adopted', 'Run by your own code', 'done',
            run.created_at - interval '1 ms') returning * into adopted;
    perform evalcore.add_cases_to_run(adopted, ids);
    insert into evalcore.results (id, run_id, item, repeat, status, reply, latency_ms, tokens, call_log_id, created_at)
    select gen_random_uuid(), adopted.id, c.id, 1, 'ok', (c.fields).last_run_response,
           evalcore.amount((c.fields).last_run_latency_ms), evalcore.amount((c.fields).last_run_tokens),
           (c.fields).last_run_call_log_id,
           least(evalcore.valid_time((c.fields).last_run_at), now() - interval '1 ms')
    from evalcore.cases(null, null, ids) c;
    perform evalcore.note_replay_logs(adopted.id, array(select r from evalcore.results r where run_id = adopted.id));
    -- It may have been on its way as the run began, and then serves a case that has nothing else to compare with.
    update evalcore.run_items i set previous = array[r.id]
    from evalcore.results r join evalcore.cases(null, null, ids) c on c.id = r.item
    where r.run_id = adopted.id and (i.run_id, i.item) = (run.id, r.item) and i.previous is null and i.production is null
      and ((c.fields).last_run_at > run.created_at) is not true;
end $$;

-- Writes each case's newest success, of whichever run, to last_run_*.
create function evalcore.write_last_runs(run evalcore.runs, ids text[]) returns void language plpgsql as $$
begin
    perform pg_advisory_xact_lock(hashtext('evalcore cases'));
    -- The team's own code must not commit between the look at last_run_* and the write.
    execute format('select from %s where %s = any (evalcore.case_ids($1)) for no key update',
        (select shape #>> '{cases,table}' from evalcore.installation), evalcore.reading('cases', 'id')) using ids;
    perform evalcore.adopt_last_runs(run, ids);
    -- One plan serves every update; the look-up after them needs its ids to find the index.
    perform set_config('plan_cache_mode', 'force_generic_plan', true);
    perform evalcore.update_case(jsonb_build_object(
        'last_run_at', r.created_at, 'last_run_response', r.reply, 'last_run_latency_ms', r.latency_ms,
        'last_run_tokens', r.tokens, 'last_run_call_log_id', r.call_log_id), r.item)
    from unnest(ids) wanted, lateral (
        select * from evalcore.results where item = wanted and status = 'ok' order by created_at desc limit 1) r;
    perform set_config('plan_cache_mode', 'force_custom_plan', true);
    perform evalcore.note_last_runs(ids);
end $$;

-- A run of the given `turns`, or else of the cases that `suite` and `ids` select.
create function public.evalcore_create_run(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    run evalcore.runs;
    ids text[];
begin
    insert into evalcore.runs (id, org_id, kind, label, suite, author, agent, concurrency, repeat, timeout)
    select id, org, kind, label, suite, author, agent, concurrency, repeat, timeout
    from jsonb_populate_record(null::evalcore.runs, a) returning * into run;

    if run.kind = 'rerun' then
        perform evalcore.refuse_erased(org, turn) from jsonb_array_elements(a->'turns') turn;
        insert into evalcore.run_items (run_id, item, position, is_case, is_variation, name, org_id, conversation_id,
                                        source_log_id, feedback_id, input, history_state, production)
        select run.id, item, position, false, is_variation is true, name, coalesce(org, org_id), conversation_id,
               source_log_id, feedback_id, input, history_state, production
        from jsonb_populate_recordset(null::evalcore.run_items, a->'turns');
    else
        perform evalcore.require_cases(org, evalcore.texts(a->'ids'));
        perform pg_advisory_xact_lock(hashtext('evalcore cases'));
        ids := array(select c.id from evalcore.cases(org, run.suite, evalcore.texts(a->'ids')) c
                     order by (c.details).position, c.id);
        -- The team's own rows get their place in the list now, and not in the order of their replies.
        insert into evalcore.case_details (case_id)
        select id from unnest(ids) with ordinality wanted (id, place)
        where not exists (select from evalcore.case_details where case_id = wanted.id offset 0) order by place;
        perform evalcore.adopt_last_runs(run, ids);
        perform evalcore.add_cases_to_run(run, evalcore.texts(a->'ids'));
    end if;
    if not exists (select from evalcore.run_items where run_id = run.id) then
        perform evalcore.fail('not_found',
            coalesce('The suite "' || run.suite || '" has no test cases.', 'There are no test cases to run.'),
            'Save a call or a thumbs-down as a test case, or import some.');
    end if;
    return evalcore.run_json(run);
end $$;

-- Readies an ended or interrupted run for a new worker, and with `unclaimed` one whose worker never came.
-- Null while its worker is, or may still be, alive.
create function public.evalcore_reopen_run(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
begin
    update evalcore.runs r
    set state = 'running', worker = null, note = null, cancel_asked = false, heartbeat_at = clock_timestamp(),
        concurrency = coalesce((a->>'concurrency')::integer, r.concurrency),
        timeout = coalesce((a->>'timeout')::double precision, r.timeout)
    where r.id = run.id and (not evalcore.is_alive(r) or r.worker is null and (a->>'unclaimed')::boolean)
      -- A worker that waits for a restarted database gets time to find it again.
      and not (r.state = 'running' and pg_postmaster_start_time()
               between clock_timestamp() - interval '3 s' and r.heartbeat_at + interval '5 min')
    returning * into run;
    return json_build_object('run', case when found then evalcore.run_json(run) end);
end $$;

-- Gives a run to the first worker that asks, with what is still to be sent.
create function public.evalcore_claim_run(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
    errors_too boolean := a->>'errors_too';
    answered boolean := exists (select from evalcore.results where run_id = run.id and status = 'ok');
begin
    perform evalcore.force_index_scans();
    update evalcore.runs r
    set worker = a->>'worker', heartbeat_at = clock_timestamp(),
        agent_version = case when answered then agent_version else a->>'agent_version' end
    where r.id = run.id and r.state = 'running' and coalesce(r.worker, a->>'worker') = a->>'worker' returning * into run;
    if not found then
        perform evalcore.fail('input', 'This run has another worker, or has been cancelled.', 'Look it up in the list of runs.');
    end if;
    return json_build_object('run', evalcore.run_json(run), 'items', (
        select coalesce(json_agg(i.input || jsonb_build_object(
            'item', i.item, 'is_case', i.is_case, 'org_id', i.org_id, 'repeats', repeats) order by i.position), '[]')
        from evalcore.run_items i, lateral (select array(
            select n from generate_series(1, run.repeat) n where not exists (
                select from evalcore.results r where (r.run_id, r.item, r.repeat) = (i.run_id, i.item, n)
                  and (r.status = 'ok' or not errors_too))) as repeats) open
        where i.run_id = run.id and cardinality(repeats) > 0));
end $$;

-- Saves results, and tells the worker whether to go on. Saving twice is harmless, and a worker that has lost its
-- run still keeps its replies.
create function public.evalcore_save_results(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
    behind constant text := 'The results are saved, but last_run_* could not be written: ';
    cases text[];
    remark text := run.note;
begin
    perform evalcore.force_index_scans();
    with added as (
        insert into evalcore.results
        select r.id, run.id, r.item, r.repeat, r.status, r.reply, r.error, r.latency_ms, r.agent_latency_ms, r.tokens,
               r.intent, r.model, r.system_prompt, r.retrieved, r.call_log_id, r.agent_version, clock_timestamp()
        from jsonb_populate_recordset(null::evalcore.results, a->'results') r
        -- An item may have been erased since it was sent.
        where exists (select from evalcore.run_items i where i.run_id = run.id and i.item = r.item offset 0)
        on conflict do nothing returning item, status
    )
    select array_agg(distinct item) into cases from added where status = 'ok';
    perform evalcore.note_replay_logs(
        run.id, array(select r from jsonb_populate_recordset(null::evalcore.results, a->'results') r));

    -- What could not be written in mid-run is tried again at its end.
    if a->>'state' is not null and starts_with(remark, behind) then
        cases := array(select distinct item from evalcore.results where run_id = run.id and status = 'ok');
        remark := null;
    end if;
    if run.kind = 'suite' and cases is not null then
        begin
            perform evalcore.write_last_runs(run, cases);
        exception when others or query_canceled then
            -- A lock, trigger or constraint on the team's table must not cost a reply.
            remark := behind || sqlerrm || '.';
        end;
    end if;

    -- An empty `worker` speaks for one that failed before it could claim the run.
    update evalcore.runs r
    set heartbeat_at = clock_timestamp(), state = coalesce(a->>'state', r.state),
        note = nullif(concat_ws(' ', a->>'note', remark), '')
    where r.id = run.id and r.state = 'running' and coalesce(r.worker, '') = a->>'worker' returning * into run;
    return json_build_object('go_on', found and not run.cancel_asked);
end $$;

create function public.evalcore_cancel_run(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
begin
    update evalcore.runs r
    set cancel_asked = true, state = case when r.worker is null or not evalcore.is_alive(r) then 'cancelled' else r.state end
    where r.id = run.id and r.state = 'running';
    return '{}';
end $$;

create function public.evalcore_results(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
begin
    return json_build_object('run', evalcore.run_json(run), 'results', (
        select coalesce(json_agg(evalcore.result_json(r, false) order by i.position, r.repeat), '[]')
        from evalcore.standing_results(run.id) r
        cross join lateral (select position from evalcore.run_items where run_id = run.id and item = r.item offset 0) i));
end $$;
