-- Keeping what has been erased from being copied again. An erasure leaves a digest of each thing that it took, by
-- kind: person, conversation, call, message, rating or words. Whatever writes a copy asks is_erased first.

-- An id or a name without its case, spacing, invisible characters and Unicode form. Accents tell people apart.
do $$ begin
    perform evalcore.define('person_key(text) returns text', 'immutable parallel safe', format($key$
        select nullif(btrim(regexp_replace(
            case when octet_length($1) = length($1) then lower($1 collate "C") else normalize(lower(upper(lower(
                normalize(regexp_replace($1 collate "C", '[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]', '', 'g'), NFKC)
                collate %I))), NFKC) collate "C" end,
            '\s+', ' ', 'g')), '') collate "default"
    $key$, case when to_regcollation('"und-x-icu"') is null then 'default' else 'und-x-icu' end));
end $$;

-- Whom a row is about. An id decides where there is one, so that a namesake is someone else.
create function evalcore.person_of(id text, name text) returns text language sql immutable as $$
    select coalesce(evalcore.person_key(id), evalcore.person_key(name))
$$;

-- Null for a row that names nobody.
create function evalcore.is_person(ids text[], names text[], id text, name text) returns boolean
language sql immutable as $$
    select evalcore.person_of(id, name) = any (case when evalcore.person_key(id) is null then names else ids end)
$$;

-- A text is erased within its conversation only: the same words elsewhere may be someone else's.
create function evalcore.words_key(conversation text, said text) returns text language sql immutable as $$
    select conversation collate "default" || ' ' || said
$$;

create function evalcore.words_in_history(conversation text, history jsonb) returns setof text language sql immutable as $$
    select evalcore.words_key(conversation, message->>'content') from jsonb_path_query(history, 'lax $[*]') message
$$;

create function evalcore.digest(kind text, value text) returns bytea language sql stable as $$
    select sha256(convert_to(kind || ' ' || value, 'UTF8'))
$$;

create function evalcore.remember(org text, kind text, erased text[]) returns void language sql as $$
    insert into evalcore.erased (digest, org_id)
    select distinct evalcore.digest(kind, value), org from unnest(erased) value where value is not null
$$;

-- The erasures that took this value. What was said after one is new, and may be kept; what has no time is not.
create function evalcore.erasures(org text, kind text, value text, said_at timestamptz)
returns setof evalcore.erased language sql stable as $$
    select * from evalcore.erased e
    where e.digest = evalcore.digest(kind, value) and (e.org_id <> org) is not true and (said_at > e.erased_at) is not true
$$;

-- Whether a case, a run's item or a diagnosis that is about to be written holds erased words.
create function evalcore.is_erased(org text, given jsonb) returns boolean language plpgsql as $$
declare
    said_at timestamptz := coalesce(given->>'said_at', given #>> '{production,created_at}');
    conversation text := given->>'conversation_id';
begin
    -- An erasure waits for the caller's write, or the write for the erasure.
    perform pg_advisory_xact_lock_shared(hashtext('evalcore erasure'));
    if not exists (select from evalcore.erased) then
        return false;
    end if;
    if conversation is null then
        conversation := (select min(l.conversation) from evalcore.conversations_of(array[given->>'source_log_id']) l);
    end if;
    return exists (
        select from (
            values ('person', evalcore.person_of(given->>'person_id', given->>'person_name'), said_at),
                   ('conversation', conversation, said_at), ('call', given->>'source_log_id', null),
                   ('rating', given->>'feedback_id', null)
            union all
            select 'words', said, null from evalcore.words_in_history(conversation, given->'conversation_history') said
        ) trace (kind, value, at), evalcore.erasures(coalesce(org, given->>'org_id'), kind, value, at));
end $$;

create function evalcore.refuse_erased(org text, given jsonb) returns void language plpgsql as $$
begin
    if evalcore.is_erased(org, given) then
        -- It quotes nothing, since the server's log keeps the message.
        perform evalcore.fail('input',
            concat('A case', ' from call ' || left(given->>'source_log_id', 80),
                   ' is of a person or conversation that has been erased, so nothing was saved.'),
            'Leave it out, or write a case in your own words under another name.');
    end if;
end $$;

create function public.evalcore_erased(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return to_json(array(select key from jsonb_each(a->'traces') where evalcore.is_erased(a->>'org', value)));
end $$;
