-- Mirrors each case's newest reply to last_run_* in ai_test_cases, which the team's own code may write too.

-- Tells whether last_run_* has changed since evalcore last saw it.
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
    -- The team's write may have committed just after the run began. A case with nothing else to compare with gets it.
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
