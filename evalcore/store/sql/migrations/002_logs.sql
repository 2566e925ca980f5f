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
