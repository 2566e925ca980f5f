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
    suites json := case when (a->>'suites')::boolean then evalcore.suites(org) else '{}' end;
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

-- Whether anyone with the publishable key can read ai_test_cases. Only the plainest policies count as keeping them out.
create function evalcore.cases_are_public() returns boolean language sql stable as $$
    select exists (
        select from evalcore.installation, pg_class t, pg_roles anon
        where t.oid = to_regclass(shape #>> '{cases,table}') and anon.rolname = 'anon'
          and has_schema_privilege(anon.oid, t.relnamespace, 'usage')
          and has_any_column_privilege(anon.oid, t.oid, 'select')
          and (not t.relrowsecurity or exists (
              select from pg_policy p
              where p.polrelid = t.oid and p.polpermissive and p.polcmd in ('r', '*')
                and p.polroles && array[0::oid, anon.oid]
                and regexp_replace(pg_get_expr(p.polqual, t.oid), '[()]|SELECT | AS \w+|::text', '', 'g') !~
                    '^ ?(false|auth\.uid = \w+|\w+ = +auth\.uid|auth\.role = ''(authenticated|service_role)'')$')))
$$;

-- One person made `wanted` of the list `was`, which others have meanwhile made `now`. This keeps the changes of both.
create function evalcore.merged(was jsonb, wanted jsonb, now jsonb) returns jsonb language sql immutable as $$
    select coalesce(jsonb_agg(item order by theirs, n), '[]') from (
        select item, false, n from jsonb_array_elements_text(wanted) with ordinality w (item, n)
        where now ? item or not was ? item
        union all
        select item, true, n from jsonb_array_elements_text(now) with ordinality o (item, n)
        where not was ? item and not wanted ? item) kept (item, theirs, n)
$$;

-- Adds the cases without an id and changes the given fields of the others, all or none. With `once`, a call or
-- rating that already has a case gives that case; with `unless_edited` too, only if the case still says the same.
-- With `among`, it gives null unless there are that many cases now.
create function public.evalcore_save_cases(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    sources jsonb := '{}';
    source text;
    given jsonb;
    saved text;
    ids text[] := '{}';
    added integer := 0;
begin
    if evalcore.cases_are_public() then
        perform evalcore.fail('store',
            'Anyone with the publishable key can read the table of test cases, so no conversation is copied into it.',
            format('Run: revoke all on %s from anon, public; or limit its policies to authenticated.',
                   (select shape #>> '{cases,table}' from evalcore.installation)));
    end if;
    perform pg_advisory_xact_lock(hashtext('evalcore cases'));
    if a ? 'among' and (a->>'among')::integer <> (select count(*) from evalcore.cases(org, null, null)) then
        return json_build_object('ids', null);
    end if;
    perform evalcore.require_cases(org, array(select c->>'id' from jsonb_array_elements(a->'cases') c where c ? 'id'));
    if (a->>'once')::boolean then
        select coalesce(jsonb_object_agg(key, c.id order by edited desc), '{}') into sources
        from evalcore.cases(org, null, null) c,
             coalesce('call ' || c.source_log_id, 'rating ' || (c.details).feedback_id) key,
             coalesce((c.details).history_edited
                      or (c.details).production->>'question' <> c.input->>'inbound_text', false) edited
        where key is not null and (edited and (a->>'unless_edited')::boolean) is not true;
    end if;
    -- The statements below run once a case, and planning them anew would take longer than running them.
    perform set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true);

    for given in select c || jsonb_strip_nulls(jsonb_build_object('org_id', org)) from jsonb_array_elements(a->'cases') c
    loop
        source := coalesce('call ' || (given->>'source_log_id'), 'rating ' || (given->>'feedback_id'));
        saved := coalesce(given->>'id', sources->>source);
        if saved is null then
            perform evalcore.refuse_erased(org, given);
            saved := evalcore.insert_case(given);
            added := added + 1;
        elsif given ? 'id' then
            perform evalcore.update_case(given, saved);
            if given ? 'suites' then
                given := jsonb_set(given, '{suites}', evalcore.merged(given #> '{was,suites}', given->'suites',
                    to_jsonb(array(select s.suite from evalcore.suite_cases s where s.case_id = saved))));
                delete from evalcore.suite_cases s where s.case_id = saved;
            end if;
            given := given || jsonb_build_object('checks', (
                select coalesce(jsonb_object_agg(key, case when jsonb_typeof(mine.value) = 'array'
                    then evalcore.merged(given->'was'->key, mine.value, coalesce(stored.value, '[]'))
                    else coalesce(mine.value, stored.value) end), '{}')
                from jsonb_each(given->'checks') mine
                full join jsonb_each((select checks from evalcore.case_details where case_id = saved)) stored using (key)));
        else
            given := given - '{checks,history_state,person_id}'::text[];
        end if;
        insert into evalcore.case_details (case_id) values (saved) on conflict do nothing;
        update evalcore.case_details d
        set (org_id, person_id, conversation_id, source_log_id, feedback_id, history_state, history_edited,
             production, checks) = (
            select n.org_id, n.person_id, n.conversation_id, n.source_log_id, n.feedback_id, n.history_state,
                   n.history_edited, n.production, n.checks
            from jsonb_populate_record(d, given) n)
        where d.case_id = saved;
        insert into evalcore.suite_cases
        select saved, suite from jsonb_array_elements_text(given->'suites') suite on conflict do nothing;
        ids := ids || saved;
    end loop;
    return json_build_object('ids', ids, 'added', added);
end $$;

create function evalcore.remove_cases(ids text[]) returns void language plpgsql as $$
begin
    perform evalcore.delete_cases(ids);
    delete from evalcore.case_details where case_id = any (ids);
    delete from evalcore.suite_cases where case_id = any (ids);
    perform evalcore.withdraw_references(ids);
end $$;

create function public.evalcore_delete_cases(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    perform evalcore.require_cases(a->>'org', evalcore.texts(a->'ids'));
    perform evalcore.remove_cases(evalcore.texts(a->'ids'));
    return '{}';
end $$;
