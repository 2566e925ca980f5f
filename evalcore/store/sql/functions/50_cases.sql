-- Test cases: the rows of ai_test_cases, whoever added them, with what evalcore keeps beside them.

create function evalcore.cases(org text, suite text, ids text[]) returns table (
    id text, fields evalcore.case_row, details evalcore.case_details, org_id text, source_log_id text, input jsonb
) language sql stable as $$
    select * from (
        select c.id::text collate "default", c, d,
            coalesce(c.org_id, d.org_id, (
                select coalesce(l.org_id, (select m.org_id from evalcore.message_rows() m where m.id = l.message_id))
                from evalcore.call_rows() l where l.id = evalcore.call_id(c.source_log_id))) as org_id,
            coalesce(c.source_log_id, d.source_log_id),
            jsonb_build_object('inbound_text', c.inbound_text, 'conversation_history', c.conversation_history,
                'person_id', coalesce(c.person_id, d.person_id), 'person_name', c.person_name, 'department', c.department)
        from evalcore.case_rows() c
        left join evalcore.case_details d on d.case_id = c.id::text collate "default"
        where (ids is null or c.id = any (evalcore.case_ids(ids)))
          and ($2 is null or c.id::text in (select s.case_id from evalcore.suite_cases s where s.suite = $2))
    ) known
    where org is null or known.org_id = org
$$;

create function evalcore.require_cases(org text, ids text[]) returns void language plpgsql as $$
declare
    unknown text := (select unnest(ids) except select id from evalcore.cases(org, null, ids) limit 1);
begin
    if unknown is not null then
        perform evalcore.fail('not_found', format('There is no test case %s.', left(unknown, 80)),
            'It may have been deleted.');
    end if;
end $$;

create function evalcore.suites(org text) returns json language sql stable as $$
    select coalesce(json_object_agg(suite, cases order by suite), '{}') from (
        select s.suite, count(*) as cases
        from evalcore.suite_cases s join evalcore.cases(org, null, null) c on c.id = s.case_id group by 1) counted
$$;

-- The team's own code may write any time, and one that Python cannot hold must not hide the other cases.
create function evalcore.valid_time(value timestamptz) returns timestamptz language sql immutable as $$
    select case when value between '1970-01-01Z' and '9000-01-01Z' then value end
$$;

-- Cases and runs are written faster than statistics are gathered, and every look-up in them has its index.
create function evalcore.force_index_scans() returns void language plpgsql as $$
begin
    perform set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
            set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true);
end $$;

create function public.evalcore_cases(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    wanted_suite text := a->>'suite';
    ids text[] := evalcore.texts(a->'ids');
    patterns text[] := array(select '%' || regexp_replace(evalcore.fold(word), '[\\%_]', '\\\&', 'g') || '%'
                             from unnest(evalcore.texts(a->'words')) word);
    page text[];
    total integer;
    suites json := case when (a->>'count_suites')::boolean then evalcore.suites(org) else '{}' end;
begin
    select count(*), (array_agg(c.id order by (c.details).position, c.id))
        [(a->>'offset')::integer + 1 : (a->>'offset')::integer + (a->>'limit')::integer]
    into total, page from evalcore.cases(org, wanted_suite, ids) c
    where patterns = '{}'
       or evalcore.fold(concat((c.fields).name, ' ', (c.fields).inbound_text)) collate "C" like all (patterns);
    page := coalesce(page, '{}');

    perform evalcore.force_index_scans();
    return json_build_object('total', total, 'suites', suites, 'cases', (
        select coalesce(json_agg(to_jsonb(c.fields) || c.input || jsonb_build_object(
            'id', c.id, 'org_id', c.org_id, 'source_log_id', c.source_log_id,
            'last_run_at', evalcore.valid_time((c.fields).last_run_at),
            'history_state', coalesce((c.details).history_state, 'whole'), 'checks', coalesce((c.details).checks, '{}'),
            'suites', array(select s.suite from evalcore.suite_cases s where s.case_id = c.id order by s.suite collate "C"),
            'reference', (select r.reply from evalcore.reference(c.id, 'infinity') r),
            'last_status', last.status, 'last_run', last.run_id) order by (c.details).position, c.id), '[]')
        from evalcore.cases(null, null, page) c
        left join lateral (select r.status, r.run_id from evalcore.results r
                           where r.item = c.id
                             and (org is null or org = (select org_id from evalcore.runs where id = r.run_id))
                           order by r.created_at desc limit 1) last on true));
end $$;
