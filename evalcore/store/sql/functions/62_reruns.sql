-- Reruns and variations: runs of turns that are no test cases.

create function public.evalcore_create_rerun(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    org text := a->>'org';
    run evalcore.runs := evalcore.insert_run(org, 'rerun', null, a->'plan');
begin
    perform evalcore.refuse_erased(org, item) from jsonb_array_elements(a->'items') item;
    insert into evalcore.run_items (run_id, item, position, is_case, is_variation, name, org_id, conversation_id,
                                    source_log_id, feedback_id, history_state, production, input)
    select run.id, i.item, n - 1, false, i.is_variation, i.name, coalesce(org, i.org_id), i.conversation_id,
           i.source_log_id, i.feedback_id, i.history_state, i.production,
           (select jsonb_object_agg(key, given->key) from unnest(
               array['inbound_text', 'conversation_history', 'person_id', 'person_name', 'department']) key)
    from jsonb_array_elements(a->'items') with ordinality items (given, n),
         jsonb_populate_record(null::evalcore.run_items, given) i;
    return evalcore.run_json(run);
end $$;
