-- Functions and row types hold no data, and are made anew by every set-up.

do $$
declare
    signatures text := (
        select string_agg(oid::regprocedure::text, ', ') from pg_proc
        where pronamespace = to_regnamespace('evalcore')
           or pronamespace = 'public'::regnamespace and proname like 'evalcore\_%' and proargnames = '{args}');
begin
    if signatures is not null then
        execute 'drop routine ' || signatures;
    end if;
end $$;

drop type if exists evalcore.call_row, evalcore.message_row, evalcore.feedback_row, evalcore.case_row, evalcore.role,
    evalcore.to_erase;
