-- Closes everything to all but the owner and service_role, and tells PostgREST.

do $$
declare
    signature regprocedure;
    name regclass;
    col record;
begin
    for signature in
        select oid from pg_proc
        where pronamespace = 'public'::regnamespace and proname like 'evalcore\_%' and proargnames = '{args}'
    loop
        -- With row_security off, a policy that would hide rows raises an error: no count is silently too low.
        -- PostgREST applies a function's statement_timeout to the request.
        -- The planner switches are listed so that a function's changes to them end with it.
        execute format($alter$
            alter function %s set search_path = '' set row_security = off set lock_timeout = '3s' set jit = off
                set work_mem = '32MB' set plan_cache_mode = force_custom_plan set timezone = 'UTC'
                set enable_hashjoin = on set enable_mergejoin = on set enable_nestloop = on set enable_memoize = on
                set enable_seqscan = on set enable_bitmapscan = on set statement_timeout = '8s'
        $alter$, signature);
        perform evalcore.lock_down('function ' || signature, 'execute');
    end loop;

    for name in select oid from pg_class where relnamespace = 'evalcore'::regnamespace and relkind = 'r' and not relrowsecurity
    loop
        execute format('alter table %s enable row level security', name);
    end loop;
    -- The planner's statistics would keep samples of people's words after their erasure. Setting a column's type,
    -- even to the one it has, drops those gathered so far.
    for col in
        select a.attrelid::regclass as name, a.attname, a.atttypid::regtype as type
        from pg_attribute a join pg_class t on t.oid = a.attrelid
        where t.relnamespace = 'evalcore'::regnamespace and t.relkind = 'r' and a.attstattarget is distinct from 0
          and a.atttypid = any ('{text,text[],jsonb,bytea}'::regtype[]) and a.attname not in ('org_id', 'status')
          and not exists (select from pg_index i where i.indrelid = t.oid and a.attnum = any (i.indkey))
    loop
        execute format('alter table %s alter %2$I type %3$s, alter %2$I set statistics 0', col.name, col.attname, col.type);
    end loop;
    perform evalcore.lock_down('schema evalcore', 'usage'),
            evalcore.lock_down('all tables in schema evalcore', 'select, insert, update, delete'),
            evalcore.lock_down('all sequences in schema evalcore', 'usage'),
            evalcore.lock_down('all functions in schema evalcore', 'execute');
end $$;

update evalcore.installation set revision = current_setting('evalcore.revision') where only_row;
notify pgrst, 'reload schema';
