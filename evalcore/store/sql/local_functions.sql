-- Only on the local server, where the logs are evalcore's own copy.

-- An export also holds the logs of replays, which no other query sees.
create function evalcore.with_imported_replays(
    org text, names text[], items text[], inout logs text[], inout messages text[], inout ratings text[]
) language sql stable as $$
    with replays as (
        select l.id, l.conversation_id from public.ai_call_logs l
        where (l.conversation_id like any ('{eval-%,rerun-%}') or l.id in (select log_id from evalcore.replay_logs))
          and (org is null or l.org_id = org)
          and (names && array[lower(l.person_id), lower(l.person_name)]
               or l.conversation_id in (select 'eval-' || unnest(items))
               or l.id in (select r.call_log_id from evalcore.results r where r.item = any (items))))
    select logs || array(select id from replays),
           messages || array(select m.id from public.messages m where m.conversation_id like any ('{eval-%,rerun-%}')
                             and m.conversation_id in (select conversation_id from replays)),
           ratings
$$;

create function evalcore.forget_imported(logs text[], messages text[], ratings text[]) returns void language sql as $$
    delete from public.ai_call_logs where id = any ($1);
    delete from public.messages where id = any ($2);
    delete from public.ai_feedback where id = any ($3);
$$;
