-- Where the demo's conversations lie on the calendar, and when they were put there.

create schema if not exists demo;
drop table if exists demo.conversations, demo.clock;

create table demo.conversations (
    number  integer primary key,
    id      text collate "C" not null,
    ends_at timestamptz not null
);

create table demo.clock (moved_at timestamptz, zone text, seeded boolean not null default false);
insert into demo.clock default values;
