-- Which call logs a replay wrote. An agent names such a log by its id, but an agent that logs to another database
-- names ids that belong to production calls here. So the log must also look like that replay.

-- Too short to tell what the text was, which may since have been erased.
create function evalcore.fingerprint(value text) returns text language sql immutable parallel safe as $$
    select left(md5(nullif(value, '')), 6)
$$;

create function evalcore.note_replay_logs(run text, results evalcore.results[]) returns void language sql as $$
    insert into evalcore.replay_logs (log_id, since, until, question, reply)
    select r.call_log_id, case when runs.kind <> 'adopted' then runs.created_at end, clock_timestamp(),
           evalcore.fingerprint(i.input->>'inbound_text'), evalcore.fingerprint(r.reply)
    from unnest(results) r
    join evalcore.runs on runs.id = run
    left join evalcore.run_items i on i.run_id = run and i.item = r.item
    where r.call_log_id is not null and r.call_log_id is distinct from i.source_log_id
$$;

-- Two of three must fit: the question, the reply and the time. An agent may mask a text before it logs it, and
-- its clock may be off by a time zone. What is not known fits.
create function evalcore.wrote(replay evalcore.replay_logs, logged_at timestamptz, question text, reply text)
returns boolean language sql stable parallel safe as $$
    select (logged_at between replay.since - interval '1 day' and replay.until + interval '1 day') is not false
       and ((evalcore.fingerprint(question) = replay.question) is not false)::integer
         + ((evalcore.fingerprint(reply) = replay.reply) is not false)::integer
         + ((logged_at between replay.since and replay.until + interval '1 min') is not false)::integer >= 2
$$;
