-- What a worker reads and writes while it replays.

-- What a run has still to send. Until its first reply, it takes the version of whichever agent begins.
create function public.evalcore_begin_replay(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
    errors_too boolean := a->>'errors_too';
begin
    perform evalcore.force_index_scans();
    if not exists (select from evalcore.results where run_id = run.id and status = 'ok') then
        update evalcore.runs set agent_version = a->>'agent_version' where id = run.id returning * into run;
    end if;
    return json_build_object('first_version', run.agent_version, 'items', (
        select coalesce(json_agg(i.input || jsonb_build_object(
            'item', i.item, 'is_case', i.is_case, 'org_id', i.org_id, 'repeats', repeats) order by i.position), '[]')
        from evalcore.run_items i, lateral (select array(
            select n from generate_series(1, run.repeat) n where not exists (
                select from evalcore.results r where (r.run_id, r.item, r.repeat) = (i.run_id, i.item, n)
                  and (r.status = 'ok' or not errors_too))) as repeats) open
        where i.run_id = run.id and cardinality(repeats) > 0));
end $$;

-- Saving twice is harmless, and a worker that has lost its run still keeps its replies.
create function public.evalcore_save_results(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a#>>'{heartbeat,run}');
    not_mirrored constant text := 'The results are saved, but last_run_* could not be written: ';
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
    if a#>>'{heartbeat,state}' is not null and starts_with(remark, not_mirrored) then
        cases := array(select distinct item from evalcore.results where run_id = run.id and status = 'ok');
        remark := null;
    end if;
    if run.kind = 'suite' and cases is not null then
        begin
            perform evalcore.write_last_runs(run, cases);
        exception when others or query_canceled then
            -- A lock, trigger or constraint on the team's table must not cost a reply.
            remark := not_mirrored || sqlerrm || '.';
        end;
    end if;
    return evalcore.heartbeat(a->'heartbeat', remark);
end $$;
