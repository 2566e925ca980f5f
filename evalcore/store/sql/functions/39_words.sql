-- Whether a call holds a search's words: literally, whatever the case and the accents. fold() decides that, but it
-- takes tens of microseconds for a reply with one curly quote. So a scan first asks a much quicker pattern.

do $$
declare
    spellings jsonb;
    compounds text;
    ignored text := current_setting('evalcore.folding')::jsonb->>'ignored';
begin
    with changed as materialized (
        select ch, folded, length(folded) = 1 or folded in ('ss', '...') as simple
        from (select generate_series(1, x'33ff'::integer) union all select generate_series(x'fb00'::integer, x'ffee'::integer)) code (n),
             chr(n) ch, evalcore.fold(ch) folded
        where folded <> ch collate "C" and ch collate "C" !~ ignored)
    select (select jsonb_object_agg(letter, others) from (
                select left(folded, 1) as letter, string_agg(ch, '') as others from changed where simple group by 1) s),
           (select string_agg(ch, '') from changed where not simple)
    into spellings, compounds;

    -- spellings(): for each letter, the other characters that fold to it. "e" has "E" and every accented e.
    perform evalcore.define('spellings() returns jsonb', 'immutable parallel safe', format('select %L::jsonb', spellings));
    -- rare_characters(): a class of those that spellings() leaves out, such as ligatures.
    perform evalcore.define('rare_characters() returns text', 'immutable parallel safe', format('select %L', '[' || compounds
        || '\ua640-\uabbf\uf900-\ufaff\U00010000-\U0001f2ff\U0001fbf0-\U0001fbf9\U0002f800-\U0002fa1f]'));
    -- ignored(): a class of the characters that folding drops, such as accents and soft hyphens.
    perform evalcore.define('ignored() returns text', 'immutable parallel safe', format('select %L', ignored));
end $$;

-- A regular expression that matches every text whose folded form holds `folded`, and few others.
-- For "de" it is, in short: a rare character, or any form of d and then any of e, with only ignored characters between.
create function evalcore.pattern_for(folded text) returns text language sql stable as $$
    select evalcore.rare_characters() || '|' || coalesce(string_agg(case
        -- Outside these scripts, folding may join or reorder characters.
        when letter !~ '[\u0001-\u0482\u048a-\u058f\u05d0-\u05ea\u0621-\u064a\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff]'
            or normalize(letter, NFD) <> letter then '.*'
        else format('[\u%s%s]%s', lpad(to_hex(ascii(letter)), 4, '0'), evalcore.spellings()->>letter,
            -- One character may stand for both: a sharp s, or an ellipsis.
            case when letter in ('s', '.') and substr(' ' || folded, n::integer, 1) = letter then '?' end) end,
        evalcore.ignored() || '*' order by n), '')
    from string_to_table(left(folded, 12) collate "C", null) with ordinality letters (letter, n)
$$;

-- The trigram index cannot narrow a search down by a shorter word, and would be read whole.
create function evalcore.has_trigram(word text) returns boolean language sql stable as $$
    select evalcore.fold(word) collate "default" ~ '[[:alnum:]]{3}'
$$;

-- The condition on a call `c`. With `by_index`, it is written so that the trigram index can serve it.
create function evalcore.words_sql(words text[], place text, by_index boolean) returns text language sql stable as $$
    select coalesce(string_agg(format('(%s)', (
        select string_agg(format(case
            when by_index and evalcore.has_trigram(word) then 'evalcore.fold(%1$s) like %2$L collate "C"'
            else 'case when %1$s collate "C" ~ %3$L then'
                || case when octet_length(folded) = length(folded) then ' lower(%1$s collate "C") like %2$L or' else '' end
                || ' evalcore.fold(%1$s) like %2$L collate "C" end' end,
            field, '%' || regexp_replace(folded, '[\\%_]', '\\\&', 'g') || '%',
            -- PostgreSQL keeps only 32 compiled patterns.
            case when n <= 8 then evalcore.pattern_for(folded) else '' end), ' or ')
        from (values ('question', 'c.user_message'), ('reply', 'c.response_text')) fields (name, field)
        where place in (name, 'all'))), ' and ' order by n), 'true')
    from (select word, row_number() over (order by length(word) desc) as n from unnest(words) word) longest_first,
         evalcore.fold(word) folded
$$;
