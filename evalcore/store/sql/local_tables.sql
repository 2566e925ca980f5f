-- The log tables of the local server, for the demo and for imported logs.
-- Ids are text, so that an export with uuid, bigint or text ids loads unchanged.

create table if not exists public.messages (
    id              text collate "C" primary key,
    conversation_id text collate "C" not null,
    from_self       boolean not null,
    text            text,
    created_at      timestamptz not null,
    org_id          text collate "C"
);

create table if not exists public.ai_call_logs (
    id              text collate "C" primary key,
    message_id      text collate "C",
    created_at      timestamptz not null,
    intent          text,
    org_id          text collate "C",
    conversation_id text collate "C",
    user_message    text,
    response_text   text,
    agent           text,
    latency_ms      integer,
    person_id       text,
    person_name     text,
    department      text,
    model           text,
    total_tokens    integer,
    system_prompt   text,
    retrieved       jsonb
);

create table if not exists public.ai_feedback (
    id            text collate "C" primary key,
    message_id    text collate "C",
    rating        text,  -- null is a withdrawn vote
    comment       text,
    auto_analysis text,
    created_at    timestamptz not null,
    org_id        text collate "C",
    person_id     text   -- who rated
);
-- For a table that an earlier release made.
alter table public.ai_feedback alter rating drop not null, add column if not exists person_id text;
