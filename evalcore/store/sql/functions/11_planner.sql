-- What is known about the indexes and the tables' sizes, and hints for PostgreSQL's planner.
-- A hint lasts until the API function that gave it ends.

-- The optional indexes that are not there. One of the team's own that starts with the same column will do.
create function evalcore.missing_indexes() returns setof jsonb language sql stable as $$
    select wanted
    from evalcore.installation, jsonb_array_elements(indexes) wanted
    where not exists (
        select from pg_index i
        join pg_class c on c.oid = i.indexrelid
        left join pg_attribute a on a.attrelid = i.indrelid and a.attnum = i.indkey[0]
        where i.indrelid = to_regclass(wanted->>'table') and i.indisvalid
          and (c.relname = wanted->>'name'
               or a.attname = wanted->>'column' and i.indpred is null
                  and c.relam = (select oid from pg_am where amname = 'btree')))
$$;

create function evalcore.indexed(variadic purposes text[]) returns boolean language sql stable as $$
    select not exists (select from evalcore.missing_indexes() m where m->>'purpose' = any (purposes))
$$;

create function evalcore.has_matching_indexes() returns boolean language sql stable as $$
    select evalcore.indexed('calls_message', 'messages_id', 'messages_conversation', 'feedback_message')
$$;

-- The planner cannot estimate a chain of outer joins, and one wrong guess scans a table for every rating.
-- So it is told: look rows up where the indexes are there, and hash where they are not, unless there is only one.
create function evalcore.set_join_methods(indexed boolean, many boolean default true) returns void language plpgsql as $$
begin
    perform set_config('enable_hashjoin', (not indexed)::text, true),
            set_config('enable_mergejoin', 'off', true),
            set_config('enable_memoize', 'off', true),
            set_config('enable_nestloop', (indexed or not many)::text, true);
    if not indexed then
        -- Workers would share hash tables of hundreds of megabytes, more than a container allows.
        perform set_config('max_parallel_workers_per_gather', '0', true);
    end if;
end $$;

-- The planner underrates what workers save on a count, and leaves them idle. Small tables still get none.
-- Only a statement run by EXECUTE may use them.
create function evalcore.prefer_workers() returns void language sql as $$
    select set_config('parallel_setup_cost', '0', true), set_config('parallel_tuple_cost', '0.02', true),
           set_config('min_parallel_index_scan_size', '128kB', true),
           set_config('min_parallel_table_scan_size', case when evalcore.estimated_rows('calls') > 100000
               then '512kB' else '32MB' end, true)
$$;

-- The planner's estimate, which costs nothing. A partitioned table's rows are counted on its parts.
create function evalcore.estimated_rows(part text) returns bigint language sql stable as $$
    select coalesce(sum(greatest(c.reltuples, 0)), 0)::bigint
    from evalcore.installation, to_regclass(shape->part->>'table') whole, pg_class c
    where c.relkind <> 'p' and (c.oid = whole or c.oid in (select relid from pg_partition_tree(whole)))
$$;
