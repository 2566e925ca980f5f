-- Erasing a subject: a person or a conversation. docs/erasure.md gives the rules in words.
--
-- 1. evalcore_people turns an id or a name into all of the person's ids, names and logs (with admin/erasure.py).
-- 2. find_in_logs finds the subject's conversations, calls, messages and ratings (73_erasure_search.sql).
-- 3. find_copies finds the cases, runs' items and diagnoses that were made from those, or that name the person.
-- 4. erase deletes the copies, and remembers digests so that they are not made again (71_erased.sql).

-- What steps 2 and 3 find, as ids.
create type evalcore.to_erase as (
    whole      text[],  -- conversations in which nobody else has a call
    shared     text[],  -- conversations of which only the person's own turns go
    logs       text[],
    other_logs text[],  -- other people's calls in the shared conversations, which stay
    messages   text[],
    ratings    text[],
    words      text[],  -- what was said, as words_key gives it
    cases      text[],
    items      text[],
    runs       text[],  -- those that hold one of the items
    diagnoses  text[],
    doubtful   boolean  -- a copy stays that has no id, and a name that the person shares with another
);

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

-- The planner's statistics hold samples of a table's texts. For anyone but its owner, this does nothing.
create function evalcore.analyze_cases() returns void language plpgsql as $$
begin
    execute 'analyze ' || (select (shape #>> '{cases,table}')::regclass from evalcore.installation);
end $$;

create function evalcore.erase(org text, subject jsonb, e evalcore.to_erase) returns void language plpgsql as $$
begin
    perform evalcore.remember(org, 'person', evalcore.texts(subject->'ids') || evalcore.texts(subject->'names')),
            evalcore.remember(org, 'conversation', e.whole), evalcore.remember(org, 'words', e.words),
            evalcore.remember(org, 'call', e.logs), evalcore.remember(org, 'message', e.messages),
            evalcore.remember(org, 'rating', e.ratings);
    -- An emptied table would keep its old statistics, so they are also renewed before the last case goes.
    perform evalcore.remove_cases(e.cases[2:]), evalcore.analyze_cases();
    perform evalcore.remove_cases(e.cases[:1]), evalcore.analyze_cases();
    -- Results and verdicts go with their item.
    delete from evalcore.run_items where item = any (e.items) and run_id = any (e.runs);
    delete from evalcore.runs r where r.id = any (e.runs) and not exists (select from evalcore.run_items where run_id = r.id);
    -- A note may quote the question through the agent's error, and a rerun's label through a theme.
    update evalcore.runs set note = null, label = case when kind <> 'rerun' then label end where id = any (e.runs);
    delete from evalcore.diagnoses where feedback_id = any (e.diagnoses);
    -- A vector does not say whose words it stands for, so all go; they are made again when needed.
    delete from evalcore.embeddings where org is null or org_id in (org, '');
end $$;

create function public.evalcore_forget(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    subject jsonb := a->'subject';
    own_logs boolean := a->>'own_logs';
    e evalcore.to_erase;
    anything boolean;
    copies json;
begin
    -- No copy is written between finding and deleting.
    perform pg_advisory_xact_lock(hashtext('evalcore cases')), pg_advisory_xact_lock(hashtext('evalcore erasure'));
    e := evalcore.find_in_logs(org, subject);
    e := evalcore.find_copies(org, subject, e);
    if own_logs then
        e := evalcore.find_imported_replays(org, subject, e);
    end if;
    -- The team's own logs stay, and are nothing new when the same person is erased again.
    anything := cardinality(e.items || e.diagnoses) > 0 or exists (
        select from (select 'call', unnest(e.logs) union all select 'message', unnest(e.messages)
                     union all select 'rating', unnest(e.ratings)) trace (kind, value)
        where own_logs or not exists (select from evalcore.erasures(org, kind, value, null)));

    copies := json_build_object(
        'cases', cardinality(e.cases), 'diagnoses', cardinality(e.diagnoses),
        'turns', (select count(*) from evalcore.run_items where item = any (e.items) and run_id = any (e.runs)),
        'results', (select count(*) from evalcore.results where item = any (e.items) and run_id = any (e.runs)),
        'verdicts', (select count(*) from evalcore.verdicts where item = any (e.items) and run_id = any (e.runs)),
        'embeddings', (select count(*) from evalcore.embeddings where anything and (org is null or org_id in (org, ''))),
        'imported_calls', case when own_logs then cardinality(e.logs) else 0 end,
        'imported_messages', case when own_logs then cardinality(e.messages) else 0 end,
        'imported_ratings', case when own_logs then cardinality(e.ratings) else 0 end,
        'case_names', array(select coalesce((c.fields).name, '') from evalcore.cases(org, null, e.cases) c
                            order by 1 limit 20));
    if anything and (a->>'erase')::boolean then
        perform evalcore.erase(org, subject, e);
        if own_logs then
            perform evalcore.delete_imported(e.logs, e.messages, e.ratings);
        end if;
    end if;
    return json_build_object('copies', copies, 'doubtful', e.doubtful);
end $$;
