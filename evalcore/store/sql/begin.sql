-- Makes the schema, and refuses to set an older evalcore up over a newer one.

set local lock_timeout = '5s';
set local client_min_messages = warning;
set local search_path = '';
-- The mapping layer is made half way, and the functions before it already name it.
set local check_function_bodies = off;
select pg_advisory_xact_lock(hashtext('evalcore setup'));

create schema if not exists evalcore;

create table if not exists evalcore.installation (
    only_row boolean primary key default true check (only_row),
    version  integer not null default 0,  -- the number of migrations, by which the first release tells a newer store
    revision text,                        -- a fingerprint of the SQL: see script.py
    mapping  jsonb not null default '{}', -- what the admin said about the team's tables
    shape    jsonb,                       -- what set-up found there
    indexes  jsonb                        -- the optional indexes that would suit it
);
alter table evalcore.installation enable row level security;
insert into evalcore.installation default values on conflict do nothing;

-- The names of the migrations applied. The first release only counted them.
alter table evalcore.installation add column if not exists migrations text[];
update evalcore.installation set migrations = (string_to_array(current_setting('evalcore.migrations'), ','))[:version]
where migrations is null;

do $$ begin
    if not (select migrations from evalcore.installation) <@ string_to_array(current_setting('evalcore.migrations'), ',') then
        raise exception using errcode = '22023', detail = 'store',
            message = 'This database was set up by a newer evalcore.', hint = 'Upgrade evalcore.';
    end if;
end $$;
