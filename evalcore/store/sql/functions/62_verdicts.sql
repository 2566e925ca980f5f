-- People's verdicts on pairs.

create function evalcore.verdicts_json(run text) returns json language sql stable as $$
    select coalesce(json_agg(v order by v.created_at), '[]') from evalcore.verdicts v where v.run_id = run
$$;

-- Saves a reviewer's verdict, or with none takes it back. Gives the run's verdicts.
create function public.evalcore_judge(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    run evalcore.runs := evalcore.require_run(a->>'org', a->>'run');
begin
    if not exists (select from evalcore.run_items where run_id = run.id and item = a->>'item') then
        perform evalcore.fail('not_found', 'That case is not in this run.', 'Open the run again.');
    elsif a->>'verdict' is null then
        delete from evalcore.verdicts where (run_id, item, against, reviewer_id, blind)
            = (run.id, a->>'item', a->>'against', a->>'reviewer_id', (a->>'blind')::boolean);
    else
        insert into evalcore.verdicts (run_id, item, against, reviewer_id, reviewer, blind, verdict, note, repeat, against_repeat)
        select run.id, item, against, reviewer_id, reviewer, blind, verdict, note, repeat, against_repeat
        from jsonb_populate_record(null::evalcore.verdicts, a)
        on conflict (run_id, item, against, reviewer_id, blind) do update set (reviewer, verdict, note, created_at)
            = (excluded.reviewer, excluded.verdict, excluded.note, excluded.created_at);
    end if;
    return evalcore.verdicts_json(run.id);
end $$;

create function public.evalcore_sign_verdicts(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    update evalcore.verdicts v set reviewer = a->>'reviewer' from evalcore.runs r
    where v.reviewer_id = a->>'reviewer_id' and r.id = v.run_id and (a->>'org' is null or r.org_id = a->>'org');
    return '{}';
end $$;

create function public.evalcore_verdicts(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return evalcore.verdicts_json((evalcore.require_run(a->>'org', a->>'run')).id);
end $$;

-- The verdicts on the newest judged replay of each of an intent's turns. One with an edited question does not count.
create function public.evalcore_intent_verdicts(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
begin
    return (
        select coalesce(json_agg(verdict), '[]') from (
            select v as verdict, rank() over (
                partition by i.source_log_id, case when i.source_log_id is null then coalesce(i.feedback_id, i.item) end
                order by r.created_at desc, i.item, v.against desc) as place
            from evalcore.verdicts v join evalcore.run_items i using (run_id, item) join evalcore.runs r on r.id = v.run_id
            where i.production is not null and not i.is_variation
              and (i.input->>'inbound_text' <> i.production->>'question') is not true
              and a->>'intent' = case when i.source_log_id is null then '(unmatched)'
                                      else coalesce(i.production->>'intent', '(no intent)') end
              and (a->>'org' is null or i.org_id = a->>'org')) ranked
        where place = 1);
end $$;
