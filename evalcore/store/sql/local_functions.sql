-- Only on the local server, where the logs are evalcore's own copy.

-- An export also holds the logs of replays, which no other query sees.
create function evalcore.find_imported_replays(org text, subject jsonb, inout e evalcore.to_erase)
language plpgsql stable as $$
declare
    ids text[] := evalcore.texts(subject->'ids');
    names text[] := evalcore.texts(subject->'names');
begin
    with replays as (
        select l.id, l.conversation_id from public.ai_call_logs l
        where (l.conversation_id like any ('{eval-%,rerun-%}') or exists (
                  select from evalcore.replay_logs r
                  where r.log_id = l.id and evalcore.wrote(r, l.created_at, l.user_message, l.response_text)))
          and (org is null or l.org_id = org)
          and (evalcore.is_person(ids, names, l.person_id, l.person_name)
               or l.conversation_id in (select 'eval-' || unnest(e.items))
               or l.id in (select r.call_log_id from evalcore.results r where r.item = any (e.items))))
    select e.logs || array(select id from replays),
           e.messages || array(select m.id from public.messages m where m.conversation_id like any ('{eval-%,rerun-%}')
                               and m.conversation_id in (select conversation_id from replays))
    into e.logs, e.messages;
end $$;

create function evalcore.delete_imported(logs text[], messages text[], ratings text[]) returns void language sql as $$
    delete from public.ai_call_logs where id = any ($1);
    delete from public.messages where id = any ($2);
    delete from public.ai_feedback where id = any ($3);
$$;

-- Deletes what an import has brought back of that which was erased, and gives the number of rows.
create function evalcore.forget_reimported() returns integer language plpgsql as $$
declare
    logs text[];
    messages text[];
    ratings text[];
begin
    perform pg_advisory_xact_lock_shared(hashtext('evalcore erasure'));
    if not exists (select from evalcore.erased) then
        return 0;
    end if;
    -- Calls first, then their messages, then those messages' ratings: each step remembers what the next looks for.
    logs := array(
        select distinct l.id from public.ai_call_logs l, lateral (values
            ('call', l.id, null), ('conversation', l.conversation_id, l.created_at),
            ('person', evalcore.person_of(l.person_id, l.person_name), l.created_at)
        ) trace (kind, value, at), evalcore.erasures(l.org_id, kind, value, at));
    -- An older export may hold conversations that the erasure never saw, whose messages come in another file.
    perform evalcore.remember(l.org_id, 'message', array[l.message_id]),
            evalcore.remember(l.org_id, 'words', array(select evalcore.words_of(array[l.id], '{}'))),
            evalcore.remember(l.org_id, 'conversation', array(
                select l.conversation_id except select conversation_id from public.ai_call_logs
                where conversation_id = l.conversation_id and id <> all (logs)))
    from public.ai_call_logs l
    where l.id = any (logs) and not exists (select from evalcore.erasures(l.org_id, 'call', l.id, null));
    messages := array(
        select distinct m.id from public.messages m, lateral (values
            ('message', m.id, null), ('conversation', m.conversation_id, m.created_at),
            ('words', evalcore.words_key(m.conversation_id, m.text), m.created_at)
        ) trace (kind, value, at), evalcore.erasures(m.org_id, kind, value, at));
    perform evalcore.remember(m.org_id, 'message', array[m.id]) from public.messages m
    where m.id = any (messages) and not exists (select from evalcore.erasures(m.org_id, 'message', m.id, null));
    ratings := array(
        select distinct f.id from public.ai_feedback f, lateral (values
            ('rating', f.id, null), ('message', f.message_id, null), ('person', evalcore.person_key(f.person_id), f.created_at)
        ) trace (kind, value, at), evalcore.erasures(f.org_id, kind, value, at));
    perform evalcore.delete_imported(logs, messages, ratings);
    return cardinality(logs || messages || ratings);
end $$;
