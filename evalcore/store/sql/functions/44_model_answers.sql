-- A model's diagnoses and embeddings, kept so that each is paid for once. Those of erased words are not saved.

create function public.evalcore_save_diagnoses(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    insert into evalcore.diagnoses (feedback_id, org_id, person_id, person_name, conversation_id, diagnosis, model)
    select feedback_id, coalesce(a->>'org', org_id), person_id, person_name, conversation_id, diagnosis, model
    from jsonb_array_elements(a->'diagnoses') given, jsonb_populate_record(null::evalcore.diagnoses, given)
    where not evalcore.is_erased(a->>'org', given) on conflict do nothing;
    return '{}';
end $$;

create function public.evalcore_embeddings(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := coalesce(a->>'org', '');
    keys text[] := evalcore.texts(a->'keys');
begin
    return (select coalesce(json_object_agg(key, encode(vector, 'base64')), '{}')
            from evalcore.embeddings where key = any (keys) and org_id = org);
end $$;

create function public.evalcore_save_embeddings(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    insert into evalcore.embeddings (key, org_id, vector)
    select given->>'key', coalesce(a->>'org', ''), decode(given->>'vector', 'base64')
    from jsonb_array_elements(a->'embeddings') given
    where not evalcore.is_erased(a->>'org', given) on conflict do nothing;
    return '{}';
end $$;
