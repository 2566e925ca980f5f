-- Closes everything to all but the owner and service_role, and tells PostgREST.

do $$
declare
    signature regprocedure;
    name regclass;
begin
    for signature in
        select oid from pg_proc
        where pronamespace = 'public'::regnamespace and proname like 'evalcore\_%' and proargnames = '{args}'
    loop
        -- With row_security off, a policy that would hide rows raises an error: no count is silently too low.
        -- The planner switches are listed so that a function's changes to them end with it.
        execute format($alter$
            alter function %s set search_path = '' set row_security = off set lock_timeout = '3s' set jit = off
                set work_mem = '32MB' set plan_cache_mode = force_custom_plan set timezone = 'UTC'
                set enable_hashjoin = on set enable_mergejoin = on set enable_nestloop = on set enable_memoize = on
                set enable_seqscan = on set enable_bitmapscan = on
        $alter$, signature);
        perform evalcore.lock_down('function ' || signature, 'execute');
    end loop;

    for name in select oid from pg_class where relnamespace = 'evalcore'::regnamespace and relkind = 'r' and not relrowsecurity
    loop
        execute format('alter table %s enable row level security', name);
    end loop;
    perform evalcore.lock_down('schema evalcore', 'usage'),
            evalcore.lock_down('all tables in schema evalcore', 'select, insert, update, delete'),
            evalcore.lock_down('all sequences in schema evalcore', 'usage'),
            evalcore.lock_down('all functions in schema evalcore', 'execute');
end $$;

update evalcore.installation set revision = current_setting('evalcore.revision') where only_row;
notify pgrst, 'reload schema';
