-- Finding what an erasure takes: steps 2 and 3 of 72_erasure.sql.

-- A log's own conversation id and its message's need not be the same.
create function evalcore.conversations_of(logs text[]) returns table (log text, conversation text, call evalcore.call_row)
language sql stable as $$
    select c.id::text collate "default", nullif(conversation, ''), c
    from evalcore.call_rows() c left join evalcore.message_rows() m on m.id = c.message_id,
         unnest(array[c.conversation_id::text collate "default", m.conversation_id::text]) conversation
    where c.id in (select evalcore.call_id(unnest(logs)))
$$;

-- The questions and replies of these logs, and the texts of these messages.
create function evalcore.words_of(logs text[], messages text[]) returns setof text language sql stable as $$
    select evalcore.words_key(conversation, text)
    from evalcore.conversations_of(logs), unnest(array[(call).user_message, (call).response_text]) text
    union
    select evalcore.words_key(m.conversation_id::text, m.text) from evalcore.message_rows() m
    where m.id in (select evalcore.message_id(unnest(messages)))
$$;

-- The conversations in which the subject appears, with everyone's logs and messages in them.
create function evalcore.subjects_conversations(
    org text, subject jsonb, out conversations text[], out logs text[], out messages text[]
) language plpgsql stable as $$
declare
    ids text[] := evalcore.texts(subject->'ids');
    names text[] := evalcore.texts(subject->'names');
    given text := subject->>'conversation';
begin
    logs := evalcore.texts(subject->'logs') || array(
        select c.id::text from evalcore.calls(org) c where c.conversation_id = evalcore.call_conversation_id(given));
    conversations := array(select distinct id from (
        -- As typed, and as its column spells it: a uuid is in lower case.
        values (given), (evalcore.conversation_id(given)::text)
        union all
        select c.conversation_id from evalcore.copies(org) c where evalcore.is_person(ids, names, c.person_id, c.person_name)
        union all
        select conversation from evalcore.conversations_of(logs)) found (id) where id <> '');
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
            m.org_id = org, m.conversation_id::text in (select conversation from evalcore.conversations_of(logs)))));
end $$;

-- Which messages go with `logs`, and not with `others`. The log that names a message decides, then one that has its
-- text, and then the rest of its turn.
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
        from evalcore.message_rows() m, evalcore.words_key(m.conversation_id::text, coalesce(m.text, '')) words
        where m.id in (select evalcore.message_id(unnest(messages))))
    select id::text from (
        select id, coalesce(theirs, bool_or(theirs) over (partition by conversation_id, turn)) as theirs from said) owned
    where theirs
$$;

create function evalcore.find_in_logs(org text, subject jsonb) returns evalcore.to_erase language plpgsql stable as $$
declare
    ids text[] := evalcore.texts(subject->'ids');
    names text[] := evalcore.texts(subject->'names');
    every_name text[] := names || evalcore.texts(subject->'shared_names');
    everyones record := evalcore.subjects_conversations(org, subject);
    e evalcore.to_erase;
begin
    -- A conversation that was asked for goes whole. A person's is shared if a call in it names someone else.
    e.shared := array(
        select conversation from evalcore.conversations_of(everyones.logs)
        where subject->>'conversation' is null and conversation = any (everyones.conversations)
          and not evalcore.is_person(ids, every_name, (call).person_id, (call).person_name));
    e.whole := array(select unnest(everyones.conversations) except select unnest(e.shared));
    e.other_logs := array(select log from evalcore.conversations_of(everyones.logs) where conversation = any (e.shared)
                          except select unnest(evalcore.texts(subject->'logs')));
    e.logs := array(select unnest(everyones.logs) except select unnest(e.other_logs));
    e.messages := array(
        select m.id::text collate "default" from evalcore.message_rows() m
        where m.id in (select evalcore.message_id(unnest(everyones.messages))) and m.conversation_id::text <> all (e.shared)
        union select evalcore.messages_of(e.logs, e.other_logs, everyones.messages));
    -- The ratings of those messages, and those that the person gave anywhere.
    e.ratings := array(
        select f.id::text from evalcore.feedback_rows() f
        where (f.org_id <> org) is not true and f.message_id in (
            select evalcore.message_id(unnest(e.messages))
            union select (call).message_id from evalcore.conversations_of(e.logs))
        union select f.id::text from evalcore.feedback_rows() f
        where evalcore.person_key(f.person_id) = any (ids || names) and evalcore.within(org, f.org_id, f.message_id));
    -- What someone else has also said there, such as "Thanks", tells nothing of this person.
    e.words := array(select evalcore.words_of(e.logs, e.messages) except select evalcore.words_of(
        e.other_logs, array(select unnest(everyones.messages) except select unnest(e.messages))));
    return e;
end $$;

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

create function evalcore.find_copies(org text, subject jsonb, inout e evalcore.to_erase) language plpgsql stable as $$
declare
    ids text[] := evalcore.texts(subject->'ids');
    names text[] := evalcore.texts(subject->'names');
    shared_names text[] := evalcore.texts(subject->'shared_names');
begin
    with recursive copy as materialized (select * from evalcore.copies(org)), conversation_of_log as materialized (
        -- For a copy that names only its log. Where the log is gone, another copy of it may know its conversation.
        select log as log_id, conversation from evalcore.conversations_of(e.other_logs)
        union select log_id, conversation_id from copy where conversation_id = any (e.whole || e.shared)
    ), theirs as (
        select kind, id from copy c left join conversation_of_log l using (log_id),
             coalesce(c.conversation_id, l.conversation) here
        where evalcore.is_person(ids, names, c.person_id, c.person_name) or here = any (e.whole)
           or c.log_id = any (e.logs) or c.feedback_id = any (e.ratings)
           -- Someone else's copy goes if its history quotes the person, as any diagnosis may. Without the person's
           -- logs, any history may.
           or here = any (e.shared) and (kind = 'diagnosis' or exists (
               select from evalcore.words_in_history(here, c.history) said where said = any (e.words)
                   or not exists (select from evalcore.conversations_of(e.logs) where conversation = here)))
        union
        -- The variations of those, and the variations of these in turn.
        select c.kind, c.id from copy c join theirs on c.origin = theirs.id and theirs.kind <> 'diagnosis'
    )
    select array(select id from theirs where kind = 'case'),
           array(select distinct id from theirs where kind <> 'diagnosis'),
           array(select id from theirs where kind = 'diagnosis'),
           exists (select kind, id from copy where evalcore.is_person('{}', shared_names, person_id, person_name)
                   except table theirs)
    into e.cases, e.items, e.diagnoses, e.doubtful;
    -- A case that has since moved to another organisation is no longer this one's to delete.
    e.cases := array(select unnest(e.cases) except
                     select c.id from evalcore.cases(null, null, e.cases) c where c.org_id <> org);
    e.runs := array(select distinct run_id from evalcore.run_items where item = any (e.items) and (org_id <> org) is not true);
end $$;
