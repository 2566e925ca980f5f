-- Only on the local server, where the logs are evalcore's own copy.

create function evalcore.forget_imported(logs text[], messages text[]) returns void language sql as $$
    delete from public.ai_feedback
    where message_id = any ($2) or message_id in (select message_id from public.ai_call_logs where id = any ($1));
    delete from public.ai_call_logs where id = any ($1);
    delete from public.messages where id = any ($2);
$$;
