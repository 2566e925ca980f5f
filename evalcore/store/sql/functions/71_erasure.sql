-- Finding and deleting every copy of a person's or a conversation's words.

-- Each copy that evalcore holds, with all that says whose it is. A case that the team's own code has deleted
-- still has its details here. A variation names the case or turn that it was made from as its `origin`.
create function evalcore.copies(org text) returns table (
    kind text, id text, person_id text, person_name text, conversation_id text, log_id text, feedback_id text,
    origin text
) language sql stable as $$
    select 'case', c.id, lower(c.input->>'person_id'), lower(c.input->>'person_name'), (c.details).conversation_id,
           c.source_log_id collate "default", (c.details).feedback_id, null
    from evalcore.cases(org, null, null) c
    union all
    select 'case', d.case_id, lower(d.person_id), lower(d.production->>'person_name'), d.conversation_id,
           d.source_log_id, d.feedback_id, null::text
    from evalcore.case_details d where org is null or d.org_id = org
    union all
    select case when i.is_case then 'case' else 'turn' end, i.item, lower(i.input->>'person_id'),
           lower(i.input->>'person_name'), i.conversation_id, i.source_log_id, null, i.production->>'case'
    from evalcore.run_items i where org is null or i.org_id = org
    union all
    select 'diagnosis', d.feedback_id, lower(d.person_id), lower(d.person_name), d.conversation_id, null,
           d.feedback_id, null
    from evalcore.diagnoses d where org is null or d.org_id = org
$$;

-- A log's own conversation id and its message's need not be the same.
create function evalcore.conversations_of(logs text[]) returns setof text language sql stable as $$
    select unnest(array[c.conversation_id::text collate "default", m.conversation_id::text])
    from evalcore.call_rows() c left join evalcore.message_rows() m on m.id = c.message_id
    where c.id in (select evalcore.call_id(unnest(logs)))
$$;

-- Within a stretch of time, the logs of a person by name or by one of `ids`, and the ids that go with the name.
-- A name leads to its ids; an id never to a name, which a namesake may share.
create function public.evalcore_person(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    person text := lower(a->>'person');
    names text[] := person || evalcore.texts(a->'ids');
    since timestamptz := a->>'since';
    until timestamptz := a->>'until';
begin
    return (
        with theirs as materialized (
            select c.id, c.person_id, c.person_name from evalcore.calls(org) c
            where (lower(c.person_id) = any (names) or lower(c.person_name) = person)
              and (c.created_at >= since and c.created_at < until or since = '-infinity' and c.created_at is null))
        select json_build_object('logs', array(select id::text from theirs), 'ids', array(
            select lower(person_id) collate "default" from theirs where lower(person_name) = person and person_id <> ''
            union select c.person_id from evalcore.copies(org) c where c.person_name = person and c.person_id <> '')));
end $$;

-- All that stands for a person or a conversation. A person's conversations count whole, since their messages are
-- in the history of the other turns. `ids` and `their_logs` are what evalcore_person found.
create function evalcore.traces(
    org text, person text, ids text[], their_logs text[], conversation text,
    out names text[], out conversations text[], out logs text[], out messages text[], out ratings text[]
) language plpgsql stable as $$
begin
    if person is null then
        conversations := array[conversation, evalcore.conversation_id(conversation)::text];
        logs := array(select c.id::text from evalcore.calls(org) c
                      where c.conversation_id = evalcore.call_conversation_id(conversation));
    else
        names := lower(person) || ids;
        logs := their_logs;
    end if;

    conversations := array(select distinct id from (
        select unnest(conversations)
        union all
        select c.conversation_id from evalcore.copies(org) c where names && array[c.person_id, c.person_name]
        union all
        select evalcore.conversations_of(logs)) found (id) where id <> '');
    messages := array(select m.id::text from evalcore.message_rows() m
                      where m.conversation_id in (select evalcore.conversation_id(unnest(conversations))));
    logs := array(
        select unnest(logs)
        union select c.id::text collate "default" from evalcore.calls(org) c
        where c.conversation_id in (select evalcore.call_conversation_id(unnest(conversations)))
        union select c.id::text from evalcore.calls(org) c
        where c.message_id in (select evalcore.message_id(unnest(messages))));
    -- A message without an organisation takes that of its conversation's logs.
    messages := array(
        select m.id::text from evalcore.message_rows() m
        where m.id in (select evalcore.message_id(unnest(messages))) and (org is null or coalesce(
            m.org_id = org, m.conversation_id::text in (select evalcore.conversations_of(logs)))));
    ratings := array(
        select f.id::text from evalcore.feedback_rows() f
        where (f.org_id <> org) is not true and f.message_id in (
            select evalcore.message_id(unnest(messages))
            union select c.message_id from evalcore.call_rows() c where c.id in (select evalcore.call_id(unnest(logs)))));
end $$;

-- Counts the copies, and with `erase` deletes them. `own_logs` says that the logs are evalcore's copy too.
create function public.evalcore_forget(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    own_logs boolean := a->>'own_logs';
    t record;
    cases text[];
    items text[];
    diagnosed text[];
    touched text[];
    counts json;
begin
    -- No case is saved or run between finding and deleting.
    perform pg_advisory_xact_lock(hashtext('evalcore cases'));
    select * into t from evalcore.traces(
        org, a->>'person', evalcore.texts(a->'ids'), evalcore.texts(a->'logs'), a->>'conversation');
    with recursive copy as materialized (select * from evalcore.copies(org)), theirs as (
        select kind, id from copy c
        where t.names && array[c.person_id, c.person_name] or c.conversation_id = any (t.conversations)
           or c.log_id = any (t.logs) or c.feedback_id = any (t.ratings)
           -- Where the log is gone, another copy of it may still know its conversation.
           or c.log_id in (select log_id from copy where conversation_id = any (t.conversations))
        union
        select c.kind, c.id from copy c join theirs on c.origin = theirs.id and theirs.kind <> 'diagnosis'
    )
    select coalesce(array_agg(distinct id) filter (where kind = 'case'), '{}'),
           coalesce(array_agg(distinct id) filter (where kind <> 'diagnosis'), '{}'),
           coalesce(array_agg(id) filter (where kind = 'diagnosis'), '{}')
    into cases, items, diagnosed from theirs;
    -- A case that has since moved to another organisation is no longer this one's to delete.
    cases := array(select unnest(cases) except
                   select c.id from evalcore.cases(null, null, cases) c where c.org_id <> org);
    touched := array(select distinct run_id from evalcore.run_items where item = any (items) and (org_id <> org) is not true);
    if own_logs then
        select * into t from evalcore.with_imported_replays(org, t.names, items, t.logs, t.messages, t.ratings);
    end if;

    counts := json_build_object(
        'cases', cardinality(cases), 'diagnoses', cardinality(diagnosed),
        'turns', (select count(*) from evalcore.run_items where item = any (items) and run_id = any (touched)),
        'results', (select count(*) from evalcore.results where item = any (items) and run_id = any (touched)),
        'verdicts', (select count(*) from evalcore.verdicts where item = any (items) and run_id = any (touched)),
        'embeddings', (select count(*) from evalcore.embeddings where org is null or org_id in (org, '')),
        'imported_calls', case when own_logs then cardinality(t.logs) else 0 end,
        'imported_messages', case when own_logs then cardinality(t.messages) else 0 end,
        'case_names', array(select coalesce((c.fields).name, '') from evalcore.cases(org, null, cases) c
                            order by 1 limit 20));
    if not (a->>'erase')::boolean then
        return counts;
    end if;

    perform evalcore.remove_cases(cases);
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
