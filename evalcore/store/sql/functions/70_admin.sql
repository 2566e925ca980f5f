-- What is connected and how well it fits, and erasure.

-- The first and the last call of a table that is too big to count in one request.
create function evalcore.call_span() returns jsonb language plpgsql stable as $$
begin
    if evalcore.estimated_rows('calls') <= 1500000 or not evalcore.indexed('calls_time') then
        return null;
    end if;
    -- The oldest few are passed over, so that a wrong date does not stretch the span.
    return jsonb_build_array(
        (select created_at from evalcore.call_rows() order by created_at offset 1000 limit 1),
        least(now(), (select created_at from evalcore.call_rows() where created_at < 'infinity'
                      order by created_at desc limit 1)));
end $$;

create function evalcore.status() returns jsonb language sql stable as $$
    select jsonb_build_object(
        'version', version, 'postgres', current_setting('server_version'), 'role', current_user,
        'tables', (select jsonb_object_agg(key, value->'table') from jsonb_each(shape)),
        'estimated_rows', (select jsonb_object_agg(key, evalcore.estimated_rows(key)) from jsonb_object_keys(shape) key),
        'absent', array(select part || '.' || field from evalcore.fields() where not shape->part->'columns' ? field),
        'call_span', evalcore.call_span(),
        'missing_indexes', array(select evalcore.missing_indexes()),
        'trigram_schema', (select extnamespace::regnamespace::text from pg_extension where extname = 'pg_trgm'))
    from evalcore.installation
$$;

-- `choices` adds what the pages' pickers offer, from the newest calls.
create function public.evalcore_status(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
begin
    if not (a->>'choices')::boolean then
        return evalcore.status();
    end if;
    return evalcore.status() || (
        with recent as materialized (
            select intent, org_id, message_id, created_at from evalcore.calls(org) order by created_at desc limit 20000)
        select jsonb_build_object(
            'newest_call', (select max(created_at) from recent),
            'intents', array(select distinct coalesce(intent, '(no intent)') from recent order by 1 limit 1000),
            'organisations', array(
                select distinct id from (
                    select org_id from recent
                    union select (select m.org_id from evalcore.message_rows() m where m.id = r.message_id)
                    from (select message_id from recent where org_id is null limit 2000) r) found (id)
                where id is not null order by 1 limit 1000)));
end $$;

-- What keeps the caller from the team's tables, and whether those still are as set-up found them.
create function public.evalcore_access(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return (
        select json_build_object(
            'changed', array(select key from jsonb_each(evalcore.inspect(mapping)) where value <> shape->key),
            'not_granted', array(
                select format('grant %s on %s to %I;', string_agg(right_, ', '), value->>'table', current_user)
                from jsonb_each(shape), unnest(case key when 'cases' then '{select,insert,update,delete}'::text[]
                                                        else '{select}' end) right_
                where not has_table_privilege(value->>'table', right_) group by value),
            'shut_out', array(select value->>'table' from jsonb_each(shape) where row_security_active(value->>'table')),
            'cases_are_public', evalcore.cases_are_public())
        from evalcore.installation);
end $$;

create function public.evalcore_health(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    newest text[] := array(select id::text from evalcore.feedback_rows() f where (f.org_id <> org) is not true
                           order by created_at desc limit 2000);
    lookalikes bigint;
    indexed boolean;
begin
    -- A production call with a recent replay's question and reply, logged at the moment of that replay.
    select count(distinct c.id) into lookalikes
    from (select r.*, i.input->>'inbound_text' as question, i.source_log_id, runs.created_at as started_at
          from evalcore.results r join evalcore.run_items i using (run_id, item) join evalcore.runs on runs.id = r.run_id
          where r.status = 'ok' and runs.kind <> 'adopted' and (org is null or i.org_id = org)
          order by r.created_at desc limit 200) r
    join evalcore.calls(org) c on c.user_message = r.question and c.response_text = r.reply
     and c.id::text is distinct from r.source_log_id and c.created_at >= r.started_at
     and c.created_at between r.created_at - (r.latency_ms + 3000) * interval '1 ms' and r.created_at + interval '10 s';

    indexed := evalcore.plan_joins();
    return (
        with rated as materialized (select * from evalcore.ratings(org, '-infinity', 'infinity', false, newest, indexed))
        select json_build_object(
            'ratings', (select count(*) from rated), 'matched', (select count(call_id) from rated),
            'unknown_ratings', array(select distinct left(rating, 40) from rated
                                     where rating not in ('negative', 'positive') order by 1 limit 10),
            'lookalikes', lookalikes,
            'replays_show', (select shape #>> '{calls,columns,conversation_id,family}' is not distinct from 'text'
                             from evalcore.installation)));
end $$;

-- Counts, and with `erase` deletes, every copy of a person's or a conversation's words. A person's conversations
-- go whole, since their messages are in the history of the other turns.
create function public.evalcore_forget(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    person text := lower(a->>'person');
    conversations text[] := array_remove(array[a->>'conversation', evalcore.conversation_id(a->>'conversation')::text], null);
    logs text[];
    cases text[];
    items text[];
    diagnosed text[];
    messages text[] := '{}';
    counts json;
begin
    if person is not null then
        conversations := array(
            select coalesce((select m.conversation_id::text from evalcore.message_rows() m where m.id = c.message_id),
                            c.conversation_id::text) collate "default"
            from evalcore.calls(org) c where person in (lower(c.person_id), lower(c.person_name))
            union select i.conversation_id from evalcore.run_items i where (org is null or i.org_id = org)
                and person in (lower(i.input->>'person_id'), lower(i.input->>'person_name'))
            union select (c.details).conversation_id from evalcore.cases(org, null, null) c
            where person in (lower(c.input->>'person_id'), lower(c.input->>'person_name')));
    end if;
    messages := array(select m.id::text from evalcore.message_rows() m
                      where m.conversation_id = any (evalcore.conversation_ids(conversations)) and (m.org_id <> org) is not true);
    logs := array(select c.id::text from evalcore.calls(org) c
                  where person in (lower(c.person_id), lower(c.person_name))
                     or c.conversation_id = any (evalcore.call_conversation_ids(conversations))
                     or c.message_id = any (evalcore.message_ids(messages)));
    cases := array(select c.id from evalcore.cases(org, null, null) c
                   where person in (lower(c.input->>'person_id'), lower(c.input->>'person_name'))
                      or (c.details).conversation_id = any (conversations) or c.source_log_id = any (logs));
    items := array(select distinct i.item from evalcore.run_items i where (org is null or i.org_id = org) and (
        person in (lower(i.input->>'person_id'), lower(i.input->>'person_name'))
        or i.conversation_id = any (conversations) or i.source_log_id = any (logs) or i.item = any (cases)));
    diagnosed := array(select d.feedback_id from evalcore.diagnoses d where (org is null or d.org_id = org) and (
        person in (lower(d.person_id), lower(d.person_name)) or d.conversation_id = any (conversations)));
    if not (a->>'own_logs')::boolean then
        messages := '{}';
    end if;

    counts := json_build_object(
        'cases', cardinality(cases), 'diagnoses', cardinality(diagnosed),
        'results', (select count(*) from evalcore.results where item = any (items)),
        'verdicts', (select count(*) from evalcore.verdicts where item = any (items)),
        'embeddings', (select count(*) from evalcore.embeddings where org is null or org_id in (org, '')),
        'imported_calls', case when (a->>'own_logs')::boolean then cardinality(logs) else 0 end,
        'imported_messages', cardinality(messages),
        'case_names', array(select (c.fields).name from evalcore.cases(org, null, cases) c order by 1 limit 20));
    if not (a->>'erase')::boolean then
        return counts;
    end if;

    perform evalcore.remove_cases(cases);
    -- What was kept beside a case that the team's own code has since deleted.
    delete from evalcore.case_details d where (org is null or d.org_id = org) and (
        lower(d.person_id) = person or lower(d.production->>'person_name') = person
        or d.conversation_id = any (conversations) or d.source_log_id = any (logs) or d.case_id = any (items));
    delete from evalcore.run_items where item = any (items);
    delete from evalcore.runs r where (org is null or r.org_id = org)
        and not exists (select from evalcore.run_items i where i.run_id = r.id);
    delete from evalcore.diagnoses where feedback_id = any (diagnosed);
    -- A vector does not say whose words it stands for, so all go; they are made again when needed.
    delete from evalcore.embeddings where org is null or org_id in (org, '');
    if (a->>'own_logs')::boolean then
        perform evalcore.forget_imported(logs, messages);
    end if;
    return counts;
end $$;
