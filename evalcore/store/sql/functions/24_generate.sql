-- Inspects the team's tables under the mapping, and generates all that depends on them. Later files build on it.

do $$
declare
    given jsonb := nullif(current_setting('evalcore.mapping'), '');
    chosen jsonb := coalesce(given, (select mapping from evalcore.installation));
begin
    perform now() at time zone coalesce(chosen->>'timezone', 'UTC');
    perform evalcore.make_cases_table(chosen);
    update evalcore.installation set mapping = chosen, shape = evalcore.inspect(chosen) where only_row;
    update evalcore.installation set indexes = evalcore.wanted_indexes() where only_row;
    perform evalcore.make_readers(), evalcore.make_writers();
end $$;
