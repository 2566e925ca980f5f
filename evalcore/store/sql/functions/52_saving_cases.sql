-- Adding, changing and deleting test cases.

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

-- A three-way merge of lists: one person changed `was` to `wanted`, while others changed it to `now`.
-- With was [a, b], wanted [a, c] and now [a, b, d], it gives [a, c, d].
create function evalcore.merged(was jsonb, wanted jsonb, now jsonb) returns jsonb language sql immutable as $$
    select coalesce(jsonb_agg(item order by theirs, n), '[]') from (
        select item, false, n from jsonb_array_elements_text(wanted) with ordinality w (item, n)
        where now ? item or not was ? item
        union all
        select item, true, n from jsonb_array_elements_text(now) with ordinality o (item, n)
        where not was ? item and not wanted ? item) kept (item, theirs, n)
$$;

-- Adds the cases without an id and changes the given fields of the others, all or none. `reuse` says when a call or
-- rating that already has a case gives that case. With `among`, nothing is saved unless there are that many cases now.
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
    if a->>'among' is not null and (a->>'among')::integer <> (select count(*) from evalcore.cases(org, null, null)) then
        return json_build_object('ids', null);
    end if;
    perform evalcore.require_cases(org, array(select c->>'id' from jsonb_array_elements(a->'cases') c where c ? 'id'));
    if a->>'reuse' <> 'never' then
        select coalesce(jsonb_object_agg(key, c.id order by edited desc), '{}') into sources
        from evalcore.cases(org, null, null) c,
             coalesce('call ' || c.source_log_id, 'rating ' || (c.details).feedback_id) key,
             coalesce((c.details).history_edited
                      or (c.details).production->>'question' <> c.input->>'inbound_text', false) edited
        where key is not null and (a->>'reuse' = 'always' or not edited);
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
    delete from evalcore.approvals where case_id = any (ids);
end $$;

create function public.evalcore_delete_cases(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    perform evalcore.require_cases(a->>'org', evalcore.texts(a->'ids'));
    perform evalcore.remove_cases(evalcore.texts(a->'ids'));
    return '{}';
end $$;
