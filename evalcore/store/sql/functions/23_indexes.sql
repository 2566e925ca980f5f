-- The optional indexes on the team's tables. None holds free text in a B-tree, where a long value would make the
-- agent's insert fail. `column` is set where an index of the team's own on that column would do as well.

create function evalcore.wanted_indexes() returns jsonb language sql stable as $$
    select jsonb_agg(jsonb_build_object(
        'purpose', purpose, 'helps', helps, 'part', part, 'table', shape->part->>'table',
        'schema', t.relnamespace::regnamespace::text, 'buildable', t.relkind in ('r', 'm'),
        -- The name follows the definition, so that an index on a column's former type is not taken for this one.
        'name', format('evalcore_%s_%s', purpose, left(md5((shape->part->>'table') || keys), 6)),
        'keys', keys, 'trigram', fields[1] = 'user_message',
        'column', case when fields[1] <> 'user_message' and (
            c->>'type' in ('text', 'character varying') or evalcore.reading(part, fields[1]) = quote_ident(c->>'name')
        ) then c->>'name' end))
    from evalcore.installation, (values
        ('calls_time', 'calls', '{created_at,id}'::text[], 'search, exports and counting calls'),
        ('calls_message', 'calls', '{message_id}', 'matching ratings to calls'),
        ('calls_conversation', 'calls', '{conversation_id}', 'finding a conversation by its id'),
        ('calls_question', 'calls', '{user_message}', 'searching for rare words'),
        ('messages_id', 'messages', '{id}', 'matching ratings to messages'),
        ('messages_conversation', 'messages', '{conversation_id,created_at}', 'opening a call with its history'),
        ('feedback_time', 'feedback', '{created_at}', 'counting ratings'),
        ('feedback_message', 'feedback', '{message_id,created_at}', 'finding a message''s newest rating')
    ) v (purpose, part, fields, helps),
    lateral (select shape->part->'columns'->fields[1] as c) found,
    lateral (select case when fields[1] = 'user_message' then evalcore.fold_sql(evalcore.reading(part, fields[1]))
        else (select string_agg(evalcore.reading(part, field), ', ' order by n)
              from unnest(fields) with ordinality u (field, n)) end as keys) k,
    pg_class t
    where c is not null and t.oid = to_regclass(shape->part->>'table')
$$;
