-- The log tables of the local server, for the demo and for imported logs. A table that an earlier release made gains
-- the columns that it lacks. Ids are text, so that an export with uuid, bigint or text ids loads unchanged.

do $$
declare
    tables constant jsonb := '{"calls": "ai_call_logs", "messages": "messages", "feedback": "ai_feedback"}';
    types constant jsonb := '{"time": "timestamptz not null", "role": "boolean not null", "amount": "integer", "json": "jsonb"}';
    f record;
begin
    for f in select * from jsonb_to_recordset(current_setting('evalcore.fields')::jsonb) x (part text, field text, kind text)
             where tables ? part
    loop
        execute format('create table if not exists public.%I (id text collate "C" primary key)', tables->>f.part);
        execute format('alter table public.%I add column if not exists %I %s', tables->>f.part, f.field,
            case when f.kind in ('id', 'message') then 'text collate "C"' else coalesce(types->>f.kind, 'text') end);
    end loop;
end $$;

-- A vote without a rating is a withdrawn one, which version 1 refused.
alter table public.ai_feedback alter rating drop not null;
