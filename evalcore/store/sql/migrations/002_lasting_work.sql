-- A replay's log is known by more than its id: when the replay ran, and fingerprints of what was said.
alter table evalcore.replay_logs
    drop constraint replay_logs_pkey,
    add column id bigint generated always as identity primary key,
    add column since timestamptz,
    add column until timestamptz,
    add column question text,
    add column reply text;
create index on evalcore.replay_logs using hash (log_id);

-- An id whose result has been erased cannot be checked, and stays a replay's.
delete from evalcore.replay_logs where log_id in (select call_log_id from evalcore.results);
insert into evalcore.replay_logs (log_id, since, until, question, reply)
select r.call_log_id, case when runs.kind <> 'adopted' then runs.created_at end, greatest(r.created_at, runs.created_at),
       left(md5(nullif(i.input->>'inbound_text', '')), 6), left(md5(nullif(r.reply, '')), 6)
from evalcore.results r
join evalcore.run_items i using (run_id, item)
join evalcore.runs on runs.id = r.run_id
where r.call_log_id is not null and r.call_log_id is distinct from i.source_log_id;

-- What a run is held against is frozen with its items. The ids have no foreign keys: only erasure deletes a result,
-- and it takes all of an item's.
alter table evalcore.run_items
    add column previous uuid[],  -- the results of the case's last successful run
    add column reference uuid,
    add column checks jsonb,
    add column feedback_id text,
    add column is_variation boolean not null default false;
create index on evalcore.run_items (source_log_id) where not is_case;
create index on evalcore.run_items (feedback_id) where not is_case;

-- `reviewer` is only a label. The two repeats are those that were on show.
alter table evalcore.verdicts add column reviewer_id text, add column repeat integer, add column against_repeat integer;
update evalcore.verdicts v set reviewer_id = reviewer, (repeat, against_repeat) = (
    select min(r.repeat) filter (where r.run_id = v.run_id), min(r.repeat) filter (where r.run_id = v.against)
    from evalcore.results r
    where r.run_id in (v.run_id, v.against) and r.item = v.item and r.status = 'ok' and r.created_at < v.created_at);
alter table evalcore.verdicts drop constraint verdicts_pkey, add primary key (run_id, item, against, reviewer_id, blind);

update evalcore.run_items
set is_variation = item like 'variation-%', feedback_id = substring(item from '^feedback-(.*)') where not is_case;

-- A verdict still names a reference whose approval has been deleted.
update evalcore.run_items i
set checks = (select d.checks from evalcore.case_details d where d.case_id = i.item),
    reference = coalesce(
        (select substring(v.against from '^reference (.*)')::uuid from evalcore.verdicts v
         where (v.run_id, v.item) = (i.run_id, i.item) and v.against like 'reference %' order by v.created_at desc limit 1),
        (select a.result_id from evalcore.approvals a
         where a.case_id = i.item and a.created_at < run.created_at order by a.created_at desc limit 1))
from evalcore.runs run where run.id = i.run_id and i.is_case;

-- The previous run is the last from before this one began. Version 1 showed the last before the case's own first
-- result, which stays where it alone was judged.
with candidates as materialized (
    select i.run_id, i.item, run.created_at as began,
        (select r.run_id from evalcore.results r join evalcore.runs other on other.id = r.run_id
         where r.item = i.item and r.status = 'ok' and other.created_at < run.created_at
           and r.created_at < least(run.created_at, own.first) order by r.created_at desc limit 1) as earlier,
        (select r.run_id from evalcore.results r
         where r.item = i.item and r.status = 'ok' and r.created_at < own.first order by r.created_at desc limit 1) as shown
    from evalcore.run_items i join evalcore.runs run on run.id = i.run_id, lateral (
        select min(created_at) as first from evalcore.results r where (r.run_id, r.item) = (i.run_id, i.item)) own
    where i.is_case
), chosen as (
    select c.run_id, c.item, coalesce(judged.against, c.earlier) as previous_run, coalesce(judged.created_at, c.began) as until
    from candidates c left join lateral (
        select v.against, v.created_at from evalcore.verdicts v
        where (v.run_id, v.item) = (c.run_id, c.item) and v.against in (coalesce(c.earlier, 'production'), c.shown)
        order by v.against is not distinct from c.shown, v.created_at desc limit 1) judged on true
)
update evalcore.run_items i set previous = (
    select array_agg(id) from (
        select distinct on (r.repeat) r.id from evalcore.results r
        where (r.run_id, r.item) = (c.previous_run, c.item) and r.created_at < c.until
        order by r.repeat, r.status <> 'ok', r.created_at desc) standing)
from chosen c where (c.run_id, c.item) = (i.run_id, i.item);

-- A case whose history a person has changed no longer stands for the call that it was made from.
alter table evalcore.case_details add column history_edited boolean not null default false;

-- What has been erased, so that it is not copied again. A digest recognises a name or a text, and does not hold it.
create table evalcore.erased (
    digest    bytea not null,
    org_id    text,  -- null for an erasure across all organisations
    erased_at timestamptz not null default clock_timestamp()
);
create index on evalcore.erased (digest);

-- The path of an agent's URL may hold a secret. Errors name the URL, and an error page may repeat a part of it.
declare
    secret text;
    blot text;
begin
    for secret, blot in
        with said (text) as (
            select 'The agent at ' || agent from evalcore.runs
            union select note from evalcore.runs
            union select error from evalcore.results
        ), paths (path) as (
            select distinct substring(text from '(?i)The agent at https?://[^/\s]+/(\S+)') from said)
        select part, mark from (
            select '/' || path, '/***' from paths
            union select segment, '***' from paths, regexp_split_to_table(path, '[/;=]') segment
            where length(segment) >= 8 or segment ~ '^(?=.*\d).{4}') parts (part, mark)
        where part is not null order by length(part) desc
    loop
        update evalcore.runs set note = replace(note, secret, blot) where strpos(note, secret) > 0;
        update evalcore.results set error = replace(error, secret, blot) where strpos(error, secret) > 0;
        update evalcore.run_items
        set production = production || jsonb_build_object('error', replace(production->>'error', secret, blot))
        where strpos(production->>'error', secret) > 0;
    end loop;
    update evalcore.runs set agent = regexp_replace(agent, '(://[^/]+)/.+', '\1/***') where agent ~* '^https?://';
end;
