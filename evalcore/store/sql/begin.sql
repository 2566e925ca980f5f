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
    version  integer not null default 0,  -- the last migration applied
    revision text,                        -- a fingerprint of the functions
    mapping  jsonb not null default '{}', -- what the admin said about the team's tables
    shape    jsonb,                       -- what set-up found there
    indexes  jsonb                        -- the optional indexes that would suit it
);
alter table evalcore.installation enable row level security;
insert into evalcore.installation default values on conflict do nothing;

do $$ begin
    if (select version from evalcore.installation) > current_setting('evalcore.version')::integer then
        raise exception using errcode = '22023', detail = 'store',
            message = 'This database was set up by a newer evalcore.', hint = 'Upgrade evalcore.';
    end if;
end $$;
