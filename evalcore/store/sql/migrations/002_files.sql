-- A case whose history a person has changed no longer stands for the call that it was made from.
alter table evalcore.case_details add column history_edited boolean not null default false;
