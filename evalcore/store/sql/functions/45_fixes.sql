-- Marks for the day on which an intent was fixed.

create function public.evalcore_mark_fix(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    fix evalcore.fixes;
begin
    -- A double click sends the same mark twice, perhaps at once.
    perform pg_advisory_xact_lock(hashtext('evalcore.fixes'));
    select * into fix from evalcore.fixes
    where (org_id, intent, fixed_on, note, author) is not distinct from
          (a->>'org', a->>'intent', (a->>'fixed_on')::date, a->>'note', a->>'author');
    if not found then
        insert into evalcore.fixes (org_id, intent, fixed_on, note, author)
        values (a->>'org', a->>'intent', (a->>'fixed_on')::date, a->>'note', a->>'author') returning * into fix;
    end if;
    return to_json(fix);
end $$;

-- Locks a mark that the caller may change. An organisation sees the marks for all, but changes only its own.
create function evalcore.fix_to_change(a jsonb) returns uuid language plpgsql as $$
declare
    org text := a->>'org';
    fix evalcore.fixes;
begin
    select * into fix from evalcore.fixes where id::text = a->>'id' and (org_id <> org) is not true for update;
    if not found then
        perform evalcore.fail('not_found', 'That fix mark does not exist.', 'It may have been removed already.');
    elsif org is not null and fix.org_id is null then
        perform evalcore.fail('input', 'That fix mark holds for all organisations, so one of them cannot change it.',
            'Change it where all organisations are in view.');
    end if;
    return fix.id;
end $$;

create function public.evalcore_edit_fix(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    wanted uuid := evalcore.fix_to_change(a);
    fix evalcore.fixes;
begin
    update evalcore.fixes set fixed_on = (a->>'fixed_on')::date, note = a->>'note', author = a->>'author'
    where id = wanted returning * into fix;
    return to_json(fix);
end $$;

create function public.evalcore_remove_fix(args text) returns json language plpgsql as $$
declare
    wanted uuid := evalcore.fix_to_change(evalcore.args(args));
begin
    delete from evalcore.fixes where id = wanted;
    return '{}';
end $$;
