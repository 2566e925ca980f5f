-- Finding and deleting every copy of a person's or a conversation's words.

-- Each copy that evalcore holds, with all that says whose it is. A case that the team's own code has deleted
-- still has its details here. A variation names the case or turn that it was made from as its `origin`.
create function evalcore.copies(org text) returns table (
    kind text, id text, person_id text, person_name text, conversation_id text, log_id text, feedback_id text,
    origin text, history jsonb
) language sql stable as $$
    select 'case', c.id, c.input->>'person_id', c.input->>'person_name', (c.details).conversation_id,
           c.source_log_id collate "default", (c.details).feedback_id, null, c.input->'conversation_history'
    from evalcore.cases(org, null, null) c
    union all
    select 'case', d.case_id, d.person_id, d.production->>'person_name', d.conversation_id,
           d.source_log_id, d.feedback_id, null::text, null
    from evalcore.case_details d where org is null or d.org_id = org
    union all
    select case when i.is_case then 'case' else 'turn' end, i.item, i.input->>'person_id', i.input->>'person_name',
           i.conversation_id, i.source_log_id, i.feedback_id, i.production->>'case', i.input->'conversation_history'
    from evalcore.run_items i where org is null or i.org_id = org
    union all
    select 'diagnosis', d.feedback_id, d.person_id, d.person_name, d.conversation_id, null, d.feedback_id, null, null
    from evalcore.diagnoses d where org is null or d.org_id = org
$$;

-- A log's own conversation id and its message's need not be the same.
create function evalcore.conversations_of(logs text[]) returns table (log text, conversation text, call evalcore.call_row)
language sql stable as $$
    select c.id::text collate "default", nullif(conversation, ''), c
    from evalcore.call_rows() c left join evalcore.message_rows() m on m.id = c.message_id,
         unnest(array[c.conversation_id::text collate "default", m.conversation_id::text]) conversation
    where c.id in (select evalcore.call_id(unnest(logs)))
$$;

-- The people whose id or name is `person` or one of `keys`, with their logs within a span of time.
create function public.evalcore_people(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    key text := coalesce(evalcore.person_key(a->>'person'), '');
    keys text[] := key || evalcore.texts(a->'keys');
    since timestamptz := coalesce(a->>'since', '-infinity');
    until timestamptz := coalesce(a->>'until', 'infinity');
begin
    return (
        with logged as materialized (
            select evalcore.person_key(person_id) as id, evalcore.person_key(person_name) as name, array_agg(c.id) as logs
            from evalcore.calls(org) c
            where c.created_at >= since and (c.created_at < until or until = 'infinity')
               or since = '-infinity' and c.created_at is null
            group by person_id, person_name
        ), copied as materialized (
            select evalcore.person_key(person_id) as id, evalcore.person_key(person_name) as name
            from evalcore.copies(org) group by person_id, person_name)
        select json_build_object(
            'key', key, 'has_ids', count(id) > 0, 'has_names', count(name) > 0,
            'has_logs', count(*) > 0 or exists (select from evalcore.message_rows() m where org is null or m.org_id = org),
            'people', array(
                select to_json(p) from (select id, name, logs::text[] from logged union all select *, '{}' from copied) p
                where keys && array[id, name]))
        from logged);
end $$;

-- Which messages of conversations that several people share go with `logs`, and not with `others`. The log that
-- names a message decides, then one that has its text, and then the rest of its turn.
create function evalcore.messages_of(logs text[], others text[], messages text[]) returns setof text
language sql stable as $$
    with said as (
        select m.id, m.conversation_id,
               case when m.id in (select (call).message_id from evalcore.conversations_of(others)) then false
                    when m.id in (select (call).message_id from evalcore.conversations_of(logs)) then true
                    when words in (select evalcore.words_of(logs, '{}') except select evalcore.words_of(others, '{}')) then true
                    when words in (select evalcore.words_of(others, '{}') except select evalcore.words_of(logs, '{}')) then false
               end as theirs,
               evalcore.last_question(m.role, m.id)
                   over (partition by m.conversation_id order by evalcore.message_order(m.created_at, m.role, m.id)) as turn
        from evalcore.message_rows() m, concat(m.conversation_id::text collate "default", ' ', m.text) words
        where m.id in (select evalcore.message_id(unnest(messages))))
    select id::text from (
        select id, coalesce(theirs, bool_or(theirs) over (partition by conversation_id, turn)) as theirs from said) owned
    where theirs
$$;

-- All that stands for a conversation, or for the person that `who` describes. A conversation in which nobody else
-- speaks goes `whole`. Of a `shared` one only the person's own turns go, and the calls of `others` stay.
create function evalcore.traces(
    org text, who jsonb, out whole text[], out shared text[], out logs text[], out others text[],
    out messages text[], out ratings text[], out words text[]
) language plpgsql stable as $$
declare
    ids text[] := evalcore.texts(who->'ids');
    names text[] := evalcore.texts(who->'names');
    aliases text[] := names || evalcore.texts(who->'shared_names');
    their_logs text[] := evalcore.texts(who->'logs');
    conversations text[] := array[who->>'conversation', evalcore.conversation_id(who->>'conversation')::text];
    nearby text[];
    said text[];
begin
    nearby := their_logs || array(select c.id::text from evalcore.calls(org) c
                                  where c.conversation_id = evalcore.call_conversation_id(who->>'conversation'));
    conversations := array(select distinct id from (
        select unnest(conversations)
        union all
        select c.conversation_id from evalcore.copies(org) c where evalcore.is_person(ids, names, c.person_id, c.person_name)
        union all
        select conversation from evalcore.conversations_of(nearby)) found (id) where id <> '');
    said := array(select m.id::text from evalcore.message_rows() m
                  where m.conversation_id in (select evalcore.conversation_id(unnest(conversations))));
    nearby := array(
        select unnest(nearby)
        union select c.id::text collate "default" from evalcore.calls(org) c
        where c.conversation_id in (select evalcore.call_conversation_id(unnest(conversations)))
        union select c.id::text from evalcore.calls(org) c
        where c.message_id in (select evalcore.message_id(unnest(said))));
    -- A message without an organisation takes that of its conversation's logs.
    said := array(
        select m.id::text from evalcore.message_rows() m
        where m.id in (select evalcore.message_id(unnest(said))) and (org is null or coalesce(
            m.org_id = org, m.conversation_id::text in (select conversation from evalcore.conversations_of(nearby)))));

    shared := array(
        select conversation from evalcore.conversations_of(nearby)
        where who->>'conversation' is null and conversation = any (conversations)
          and not evalcore.is_person(ids, aliases, (call).person_id, (call).person_name));
    whole := array(select unnest(conversations) except select unnest(shared));
    others := array(select log from evalcore.conversations_of(nearby) where conversation = any (shared)
                    except select unnest(their_logs));
    logs := array(select unnest(nearby) except select unnest(others));
    messages := array(
        select m.id::text collate "default" from evalcore.message_rows() m
        where m.id in (select evalcore.message_id(unnest(said))) and m.conversation_id::text <> all (shared)
        union select evalcore.messages_of(logs, others, said));
    ratings := array(
        select f.id::text from evalcore.feedback_rows() f
        where (f.org_id <> org) is not true and f.message_id in (
            select evalcore.message_id(unnest(messages))
            union select (call).message_id from evalcore.conversations_of(logs))
        union select f.id::text from evalcore.feedback_rows() f
        where evalcore.person_key(f.person_id) = any (ids || names) and evalcore.within(org, f.org_id, f.message_id));
    -- What someone else has also said there, such as "Thanks", tells nothing of this person.
    words := array(select evalcore.words_of(logs, messages) except select evalcore.words_of(
        others, array(select unnest(said) except select unnest(messages))));
end $$;

-- Each text, after its conversation's id.
create function evalcore.words_of(logs text[], messages text[]) returns setof text language sql stable as $$
    select conversation || ' ' || text collate "default"
    from evalcore.conversations_of(logs), unnest(array[(call).user_message, (call).response_text]) text
    union
    select m.conversation_id::text collate "default" || ' ' || m.text from evalcore.message_rows() m
    where m.id in (select evalcore.message_id(unnest(messages)))
$$;

-- The planner's statistics hold samples of a table's texts. For anyone but its owner, this does nothing.
create function evalcore.analyze_cases() returns void language plpgsql as $$
begin
    execute 'analyze ' || (select (shape #>> '{cases,table}')::regclass from evalcore.installation);
end $$;

-- Counts the copies, and with `erase` deletes them. `own_logs` says that the logs are evalcore's copy too.
create function public.evalcore_forget(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    own_logs boolean := a->>'own_logs';
    ids text[] := evalcore.texts(a->'subject'->'ids');
    names text[] := evalcore.texts(a->'subject'->'names');
    t record;
    cases text[];
    items text[];
    diagnosed text[];
    touched text[];
    doubtful bigint;
    anything boolean;
    counts json;
begin
    -- No copy is written between finding and deleting.
    perform pg_advisory_xact_lock(hashtext('evalcore cases')), pg_advisory_xact_lock(hashtext('evalcore erasure'));
    select * into t from evalcore.traces(org, a->'subject');
    with recursive copy as materialized (select * from evalcore.copies(org)), place as materialized (
        select log as log_id, conversation from evalcore.conversations_of(t.others)
        -- Where the log is gone, another copy of it may still know its conversation.
        union select log_id, conversation_id from copy where conversation_id = any (t.whole || t.shared)
    ), theirs as (
        select kind, id from copy c left join place using (log_id),
             coalesce(c.conversation_id, place.conversation) here
        where evalcore.is_person(ids, names, c.person_id, c.person_name) or here = any (t.whole)
           or c.log_id = any (t.logs) or c.feedback_id = any (t.ratings)
           -- Someone else's copy goes if its history quotes the person, as any diagnosis may. Without the person's
           -- logs, any history may.
           or here = any (t.shared) and (kind = 'diagnosis' or exists (
               select from evalcore.contents(c.history) text where here || ' ' || text = any (t.words)
                   or not exists (select from evalcore.conversations_of(t.logs) where conversation = here)))
        union
        select c.kind, c.id from copy c join theirs on c.origin = theirs.id and theirs.kind <> 'diagnosis'
    )
    select coalesce(array_agg(distinct id) filter (where kind = 'case'), '{}'),
           coalesce(array_agg(distinct id) filter (where kind <> 'diagnosis'), '{}'),
           coalesce(array_agg(id) filter (where kind = 'diagnosis'), '{}'),
           (select count(*) from (
               select kind, id from copy
               where evalcore.is_person('{}', evalcore.texts(a->'subject'->'shared_names'), person_id, person_name)
               except table theirs) left_over)
    into cases, items, diagnosed, doubtful from theirs;
    -- A case that has since moved to another organisation is no longer this one's to delete.
    cases := array(select unnest(cases) except
                   select c.id from evalcore.cases(null, null, cases) c where c.org_id <> org);
    touched := array(select distinct run_id from evalcore.run_items where item = any (items) and (org_id <> org) is not true);
    if own_logs then
        select * into t.logs, t.messages from evalcore.with_imported_replays(org, ids, names, items, t.logs, t.messages);
    end if;
    -- The team's own logs stay, and are nothing new when the same person is erased again.
    anything := cardinality(items || diagnosed) > 0 or exists (
        select from (select 'call', unnest(t.logs) union all select 'message', unnest(t.messages)
                     union all select 'rating', unnest(t.ratings)) trace (kind, value)
        where own_logs or not exists (select from evalcore.erasures(org, kind, value, null)));

    counts := json_build_object(
        'cases', cardinality(cases), 'diagnoses', cardinality(diagnosed),
        'turns', (select count(*) from evalcore.run_items where item = any (items) and run_id = any (touched)),
        'results', (select count(*) from evalcore.results where item = any (items) and run_id = any (touched)),
        'verdicts', (select count(*) from evalcore.verdicts where item = any (items) and run_id = any (touched)),
        'embeddings', (select count(*) from evalcore.embeddings where anything and (org is null or org_id in (org, ''))),
        'imported_calls', case when own_logs then cardinality(t.logs) else 0 end,
        'imported_messages', case when own_logs then cardinality(t.messages) else 0 end,
        'imported_ratings', case when own_logs then cardinality(t.ratings) else 0 end,
        'case_names', array(select coalesce((c.fields).name, '') from evalcore.cases(org, null, cases) c
                            order by 1 limit 20));
    counts := json_build_object('copies', counts, 'doubtful', doubtful > 0);
    if not (anything and (a->>'erase')::boolean) then
        return counts;
    end if;

    perform evalcore.remember(org, 'person', ids || names), evalcore.remember(org, 'conversation', t.whole),
            evalcore.remember(org, 'words', t.words), evalcore.remember(org, 'rating', t.ratings),
            evalcore.remember(org, 'call', t.logs), evalcore.remember(org, 'message', t.messages);
    -- An emptied table would keep its old statistics, so they are also renewed before the last case goes.
    perform evalcore.remove_cases(cases[2:]), evalcore.analyze_cases();
    perform evalcore.remove_cases(cases[:1]), evalcore.analyze_cases();
    delete from evalcore.run_items where item = any (items) and run_id = any (touched);
    delete from evalcore.runs r where r.id = any (touched)
        and not exists (select from evalcore.run_items i where i.run_id = r.id);
    -- A note may quote the question through the agent's error, and a rerun's label through a theme.
    update evalcore.runs set note = null, label = case when kind <> 'rerun' then label end where id = any (touched);
    delete from evalcore.diagnoses where feedback_id = any (diagnosed);
    -- A vector does not say whose words it stands for, so all go; they are made again when needed.
    delete from evalcore.embeddings where org is null or org_id in (org, '');
    if own_logs then
        perform evalcore.forget_imported(t.logs, t.messages, t.ratings);
    end if;
    return counts;
end $$;
