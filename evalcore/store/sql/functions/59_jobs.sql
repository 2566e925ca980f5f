-- Jobs. Each is a row of evalcore.runs, held by one worker at a time for as long as it sends heartbeats.

-- Until a worker has claimed it, a run gets longer: a fresh process needs time to start.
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

-- Gives a run to the first worker that asks.
create function public.evalcore_claim_run(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
begin
    update evalcore.runs r set worker = a->>'worker', heartbeat_at = clock_timestamp()
    where r.id = run.id and r.state = 'running' and coalesce(r.worker, a->>'worker') = a->>'worker' returning * into run;
    if not found then
        perform evalcore.fail('input', 'This run has another worker, or has been cancelled.', 'Look it up in the list of runs.');
    end if;
    return evalcore.run_json(run);
end $$;

-- Notes that the worker lives, or how it ended, and tells it whether to go on. `remark` is added to the run's note.
create function evalcore.heartbeat(beat jsonb, remark text) returns json language plpgsql as $$
declare
    cancelled boolean;
begin
    update evalcore.runs r
    set heartbeat_at = clock_timestamp(), state = coalesce(beat->>'state', r.state),
        note = nullif(concat_ws(' ', beat->>'note', remark), '')
    where r.id = beat->>'run' and r.state = 'running' and r.worker is not distinct from beat->>'worker'
    returning r.cancel_asked into cancelled;
    return json_build_object('go_on', found and not cancelled);
end $$;

create function public.evalcore_send_heartbeat(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return evalcore.heartbeat(a->'heartbeat', (evalcore.require_run(a->>'org', a#>>'{heartbeat,run}')).note);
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
