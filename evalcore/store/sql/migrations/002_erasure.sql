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
