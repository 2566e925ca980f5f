-- Ids of the team's rows are kept as text and without foreign keys, so that what is here outlives them.

-- What evalcore knows about a row of ai_test_cases, beyond that table's columns.
create table evalcore.case_details (
    case_id         text primary key,
    position        bigint generated always as identity,
    org_id          text,
    person_id       text,
    conversation_id text,
    source_log_id   text,
    feedback_id     text,
    history_state   text not null default 'whole',
    production      jsonb,        -- what production answered, and to which question
    checks          jsonb not null default '{}',
    mirrored        text          -- a fingerprint of last_run_* as evalcore last saw it
);

create table evalcore.suite_cases (
    case_id text not null,
    suite   text not null,
    primary key (case_id, suite)
);

create table evalcore.runs (
    id            text primary key,
    org_id        text,
    kind          text not null check (kind in ('suite', 'rerun', 'adopted')),
    label         text,
    suite         text,
    author        text,
    agent         text,
    agent_version text,
    concurrency   integer not null default 4,
    repeat        integer not null default 1,
    timeout       double precision not null default 60,
    state         text not null default 'running' check (state in ('running', 'done', 'cancelled', 'stopped')),
    note          text,
    cancel_asked  boolean not null default false,
    worker        text,
    heartbeat_at  timestamptz not null default clock_timestamp(),
    created_at    timestamptz not null default clock_timestamp()
);
create index on evalcore.runs (created_at);

-- What a run sends, frozen at its start. `item` is a case's id, or names a turn that is no case.
create table evalcore.run_items (
    run_id          text not null references evalcore.runs on delete cascade,
    item            text not null,
    position        integer not null,
    is_case         boolean not null,
    name            text not null,
    org_id          text,
    conversation_id text,
    source_log_id   text,
    input           jsonb not null,
    history_state   text not null,
    production      jsonb,
    primary key (run_id, item)
);
create index on evalcore.run_items (item);

-- Only ever added to. Of several results for one repeat, a reply stands before an error, and then the newest.
create table evalcore.results (
    id               uuid primary key,
    run_id           text not null,
    item             text not null,
    repeat           integer not null,
    status           text not null check (status in ('ok', 'error', 'timeout')),
    reply            text,
    error            text,
    latency_ms       integer,  -- measured by evalcore
    agent_latency_ms integer,  -- reported by the agent
    tokens           integer,
    intent           text,
    model            text,
    system_prompt    text,
    retrieved        jsonb,
    call_log_id      text,
    agent_version    text,
    created_at       timestamptz not null default clock_timestamp(),
    foreign key (run_id, item) references evalcore.run_items on delete cascade
);
create index on evalcore.results (run_id, item, repeat, created_at);
create index on evalcore.results (item, created_at);

-- A case's newest approval is its reference. Earlier ones stay, for the runs that were compared with them.
create table evalcore.approvals (
    case_id    text not null,
    created_at timestamptz not null default clock_timestamp(),
    result_id  uuid not null references evalcore.results on delete cascade,
    author     text,
    primary key (case_id, created_at)
);
create index on evalcore.approvals (result_id);

-- `against` names the previous side: a run's id, 'production' or 'reference <result id>'.
create table evalcore.verdicts (
    run_id     text not null,
    item       text not null,
    against    text not null,
    reviewer   text not null,
    blind      boolean not null,
    verdict    text not null check (verdict in ('better', 'same', 'worse', 'both_bad')),
    note       text not null default '',
    created_at timestamptz not null default clock_timestamp(),
    primary key (run_id, item, against, reviewer, blind),
    foreign key (run_id, item) references evalcore.run_items on delete cascade
);

-- Call logs that the agent wrote for a replay. They stay replays when their results are erased.
create table evalcore.replay_logs (log_id text primary key);

create table evalcore.fixes (
    id       uuid primary key default gen_random_uuid(),
    org_id   text,
    intent   text not null,
    fixed_on date not null,
    note     text not null,
    author   text
);

-- A model's diagnoses, apart from the team's auto_analysis.
create table evalcore.diagnoses (
    feedback_id     text primary key,
    org_id          text,
    person_id       text,
    person_name     text,
    conversation_id text,
    diagnosis       text not null,
    model           text not null,
    created_at      timestamptz not null default clock_timestamp()
);

create table evalcore.embeddings (
    key    text not null,             -- SHA-256 of the model's name and the text
    org_id text not null default '',
    vector bytea not null,            -- little-endian float16
    primary key (key, org_id)
);
