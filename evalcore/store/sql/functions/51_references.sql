-- References: the replies that people approved as their cases' standard.

-- The result that was a case's reference at a given time.
create function evalcore.reference(wanted text, as_of timestamptz) returns setof evalcore.results language sql stable as $$
    select * from evalcore.results where id = (
        select result_id from evalcore.approvals where case_id = wanted and created_at < as_of
        order by created_at desc limit 1)
$$;

-- Makes a result its case's reference, or with no result takes the reference away.
create function public.evalcore_approve(args text) returns json language plpgsql as $$
declare
    a jsonb := evalcore.args(args);
    result uuid := (select id from evalcore.results where item = a->>'case' and id::text = a->>'result' and status = 'ok');
begin
    perform evalcore.require_cases(a->>'org', array[a->>'case']);
    if a->>'result' is null then
        delete from evalcore.approvals where case_id = a->>'case';
    elsif result is null then
        perform evalcore.fail('not_found', 'That is not a reply to this case.', 'Approve a result whose status is ok.');
    else
        insert into evalcore.approvals (case_id, result_id, author) values (a->>'case', result, a->>'author');
    end if;
    return '{}';
end $$;
