-- Removes all that set-up made. The team's tables stay, and so does ai_test_cases.

drop schema if exists evalcore cascade;

-- Last, and with a short timeout: writes to a table wait while one of its indexes is being dropped.
set local lock_timeout = '1s';
do $$
declare
    name regclass;
begin
    for name in select oid from pg_class where relkind = 'i' and relname ~ '^evalcore_[a-z_]+_[0-9a-f]{6}$' loop
        execute format('drop index %s', name);
    end loop;
end $$;

notify pgrst, 'reload schema';
