-- Functions and row types hold no data, and are made anew by every set-up.

do $$
declare
    signature regprocedure;
begin
    for signature in
        select oid from pg_proc
        where pronamespace = to_regnamespace('evalcore')
           or pronamespace = 'public'::regnamespace and proname like 'evalcore\_%' and proargnames = '{args}'
    loop
        execute format('drop function %s', signature);
    end loop;
end $$;

drop type if exists evalcore.call_row, evalcore.message_row, evalcore.feedback_row, evalcore.case_row;
