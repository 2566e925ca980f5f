-- Runs: making one of test cases, and reading any.

-- One result for each repeat. Where it was sent again, a reply wins over an error, and then the newest wins.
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

-- The newest `limit` runs of each of the `kinds`.
create function public.evalcore_runs(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return (
        select coalesce(json_agg(evalcore.run_json(run) || jsonb_build_object('item', item) order by (run).created_at desc), '[]')
        from unnest(evalcore.texts(a->'kinds')) wanted, lateral (
            select r as run, turn.item from evalcore.runs r left join (
                -- For a call: its reruns under any rating. For a rating: its own, and its call's without a rating.
                select run_id, min(item) as item from evalcore.run_items where not is_case and (feedback_id = a->>'feedback'
                    or source_log_id = a->>'call' and (feedback_id is null or a->>'feedback' is null))
                group by run_id) turn on turn.run_id = r.id
            where r.kind = wanted and (a->>'org' is null or r.org_id = a->>'org')
              and (r.state <> 'done' or not (a->>'unfinished')::boolean)
              and (turn.item is not null or coalesce(a->>'call', a->>'feedback') is null)
            order by r.created_at desc limit (a->>'limit')::integer) newest);
end $$;

create function public.evalcore_run_summary(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return evalcore.run_json(evalcore.require_run(a->>'org', a->>'run'));
end $$;

create function public.evalcore_results(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
begin
    return json_build_object('run', run.id, 'summary', evalcore.run_json(run), 'results', (
        select coalesce(json_agg(evalcore.replayed_turn_json(r, i.input, false) order by i.position, r.repeat), '[]')
        from evalcore.standing_results(run.id) r
        cross join lateral (
            select position, input from evalcore.run_items where run_id = run.id and item = r.item offset 0) i));
end $$;

-- What production answered, also for a case that the team's own code added. A file may name any log as a source,
-- so the organisation is checked.
create function evalcore.production_of(org text, log_id text) returns table (production jsonb) language sql stable as $$
    select evalcore.logged_turn_json(c) from evalcore.calls(org) c where c.id = evalcore.call_id(log_id)
$$;

-- The results of the run in which a case last succeeded before `until`.
create function evalcore.last_success(wanted text, until timestamptz) returns table (results uuid[])
language sql stable as $$
    select array_agg(id) from (
        select distinct on (repeat) id from evalcore.results
        where item = wanted and run_id = (
            select run_id from evalcore.results where item = wanted and status = 'ok' and created_at < until
            order by created_at desc limit 1)
        order by repeat, status <> 'ok', created_at desc) standing
$$;

-- Freezes what each case asks, and all that its replies will be compared with.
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

create function evalcore.insert_run(org text, run_kind text, run_suite text, plan jsonb) returns evalcore.runs
language sql as $$
    insert into evalcore.runs (id, org_id, kind, suite, label, author, agent, concurrency, repeat, timeout)
    select id, org, run_kind, run_suite, label, author, agent, concurrency, repeat, timeout
    from jsonb_populate_record(null::evalcore.runs, plan) returning *
$$;

-- A run of the cases that `suite` and `ids` select.
create function public.evalcore_create_run(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    run evalcore.runs := evalcore.insert_run(org, 'suite', a->>'suite', a->'plan');
    ids text[];
begin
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
    if not exists (select from evalcore.run_items where run_id = run.id) then
        perform evalcore.fail('not_found',
            coalesce('The suite "' || run.suite || '" has no test cases.', 'There are no test cases to run.'),
            'Save a call or a thumbs-down as a test case, or import some.');
    end if;
    return evalcore.run_json(run);
end $$;
