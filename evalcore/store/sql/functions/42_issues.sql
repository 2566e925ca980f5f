-- Ratings and calls, counted per intent and bucket. The caller gives the timestamps between which the buckets lie,
-- usually the starts of days, so the database needs no opinion on time zones.

-- Whether there is a thumbs-up at all. Of those that name no organisation, only the newest few are traced to theirs.
create function evalcore.records_positives(org text, indexed boolean) returns boolean language plpgsql stable as $$
declare
    untraced text[];
begin
    if exists (select from evalcore.feedback_rows() f where f.rating = 'positive' and (org is null or f.org_id = org)) then
        return true;
    elsif org is null then
        return false;
    end if;
    untraced := array(select f.id::text from evalcore.feedback_rows() f where f.rating = 'positive' and f.org_id is null
                      order by f.created_at desc limit 2000);
    return untraced <> '{}' and exists (select from evalcore.ratings(org, '-infinity', 'infinity', false, untraced, indexed));
end $$;

-- Proving that an organisation has no earlier call would read the whole table. So this looks at 2,000 earlier calls,
-- which in small logs is all of them, and then at the month before.
create function evalcore.has_calls_before(org text, until timestamptz) returns boolean language plpgsql stable as $$
declare
    answer boolean;
begin
    execute $look$
        select exists (select from (select org_id, message_id from evalcore.calls(null)
                                    where created_at > '1971-01-01' and created_at < $2 limit 2000) c
                       where evalcore.within($1, c.org_id, c.message_id))
            or exists (select from evalcore.calls($1) where created_at >= $2 - interval '30 days' and created_at < $2)
    $look$ into answer using org, until;
    return answer;
end $$;

-- The calls and votes that no window holds: their time is empty, before 1970, or from `until` on.
create function evalcore.undated(org text, until timestamptz) returns json language plpgsql stable as $$
begin
    return (
        select json_build_object('calls', count(*) filter (where is_call), 'ratings', count(*) filter (where not is_call))
        from (select true, created_at, org_id, message_id from evalcore.calls(null)
              union all
              select false, created_at, org_id, message_id from evalcore.votes(org, null)
        ) logged (is_call, created_at, org_id, message_id)
        where (created_at is null or created_at < '1970-01-01Z' or created_at >= until)
          and evalcore.within(org, org_id, message_id));
end $$;

create function public.evalcore_undated(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return evalcore.undated(a->>'org', (a->>'until')::timestamptz);
end $$;

create function public.evalcore_count_by_intent(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    bounds timestamptz[] := evalcore.texts(a->'bounds');
    since timestamptz := bounds[1];
    until timestamptz := bounds[cardinality(bounds)];
    indexed boolean := evalcore.has_matching_indexes();
    calls json;
    first_call timestamptz;
    ratings json;
    diagnoses json;
    positives boolean;
    undated_from timestamptz := a->>'undated_from';
    undated json := case when undated_from is not null then evalcore.undated(org, undated_from) end;
begin
    perform evalcore.prefer_workers(), set_config('enable_sort', 'off', true);
    execute $count$
        select json_agg(counted) from (
            select n - 1 as bucket, coalesce(intent, '(no intent)') as intent, count(*) as calls
            -- The join tells the planner that there are few buckets, so that each worker counts for itself.
            from evalcore.calls($1) c join generate_series(1, cardinality($2)) n on n = width_bucket(created_at, $2)
            where created_at >= $3 and created_at < $4 group by n, c.intent) counted
    $count$ into calls using org, bounds, since, until;
    perform set_config('enable_sort', 'on', true);
    if calls is not null and not evalcore.has_calls_before(org, since) then
        first_call := (select created_at from evalcore.calls(org) where created_at >= since order by created_at limit 1);
    end if;

    perform evalcore.set_join_methods(indexed);
    execute $count$
        with rated as materialized (
            select id, created_at, rating, diagnosed, intent from evalcore.ratings($1, $3, $4, false, null, $5)
        ), counted as (
            select width_bucket(created_at, $2) - 1 as bucket, intent,
                   count(*) filter (where rating = 'negative') as negative,
                   count(*) filter (where rating = 'positive') as positive,
                   count(*) filter (where rating not in ('negative', 'positive')) as unknown
            from rated group by 1, 2
        ), latest as (
            select distinct on (intent) intent, id from rated where diagnosed and created_at >= $6
            order by intent, created_at desc, id desc
        )
        select (select json_agg(counted) from counted),
               (select json_object_agg(intent, f.auto_analysis) from latest join evalcore.feedback_rows() f using (id)),
               exists (select from counted where positive > 0)
    $count$ into ratings, diagnoses, positives
    using org, bounds, since, until, indexed, (a->>'diagnosed_since')::timestamptz;

    return json_build_object(
        'calls', coalesce(calls, '[]'), 'ratings', coalesce(ratings, '[]'), 'diagnoses', coalesce(diagnoses, '{}'),
        'records_positives', case when positives then true else evalcore.records_positives(org, indexed) end,
        'first_call', first_call, 'undated', undated,
        'fixes', (select coalesce(json_agg(x order by x.fixed_on, x.id), '[]') from evalcore.fixes x
                  where org is null or x.org_id is null or x.org_id = org));
end $$;

-- Ratings with their turns' texts, newest first, from about `page_size` feedback rows.
create function public.evalcore_ratings(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    since timestamptz := a->>'since';
    until timestamptz := a->>'until';
    only_negative boolean := a->>'only_negative';
    wanted_intent text := a->>'intent';
    with_replies boolean := a->>'with_replies';
    stopped_at timestamptz;
    indexed boolean := evalcore.has_matching_indexes();
begin
    select f.created_at into stopped_at from evalcore.feedback_rows() f
    where f.created_at > since and f.created_at < until and (not only_negative or f.rating = 'negative')
    order by f.created_at desc offset (a->>'page_size')::integer limit 1;
    since := coalesce(stopped_at, since);

    perform evalcore.set_join_methods(indexed);
    return json_build_object('stopped_at', stopped_at, 'rows', (
        with rated as materialized (
            select * from evalcore.ratings(org, since, until, only_negative, null, indexed)
            where wanted_intent is null or intent = wanted_intent)
        select coalesce(json_agg(json_build_object(
            'id', r.id::text, 'created_at', r.created_at, 'rating', r.rating, 'intent', r.intent,
            'question', coalesce(nullif(c.user_message, ''),
                                 (select m.text from evalcore.message_rows() m
                                  where m.id = evalcore.message_id(r.question_id) and (m.org_id <> org) is not true)),
            'reply', case when with_replies then
                coalesce(evalcore.unlogged_reply(org, r.message_id, c.response_text), nullif(c.response_text, '')) end,
            'conversation_id', case when with_replies then coalesce(c.conversation_id::text collate "default",
                (select m.conversation_id::text collate "default" from evalcore.message_rows() m
                 where m.id = r.message_id and (m.org_id <> org) is not true)) end,
            'person_id', c.person_id, 'person_name', c.person_name, 'department', c.department, 'rater', f.person_id,
            'comment', f.comment, 'diagnosis', case when f.auto_analysis ~ '\S' then f.auto_analysis end,
            'model_diagnosis', d.diagnosis, 'message_id', r.message_id::text, 'call_id', r.call_id::text,
            'org_id', r.org_id) order by r.created_at desc, r.id desc), '[]')
        from rated r
        join evalcore.feedback_rows() f on f.id = r.id
        left join evalcore.call_rows() c on c.id = r.call_id
            and (indexed or c.id = any (array(select call_id from rated)))
        left join evalcore.diagnoses d on d.feedback_id = r.id::text collate "default"));
end $$;
