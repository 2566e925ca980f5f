-- Search folds text as `fold` in evalcore/models/folding.py does, whose tables set-up passes in.
-- This is spelled out in the optional index, which runs with the rights of whoever inserts, so it may call built-in
-- functions only.
create function evalcore.fold_sql(value text) returns text language sql stable as $$
    select format($fold$(case when octet_length(%1$s) = length(%1$s) then lower(%1$s collate "C")
        else replace(replace(lower(normalize(
            regexp_replace(normalize(translate(%1$s, %3$L, %4$L), NFKD) collate "C", %5$L, '', 'g'),
            NFC) collate %2$I), %6$L, %7$L), %8$L, 'ss') collate "C" end)$fold$,
        value,
        case when lower(U&'\0416') = U&'\0436' or to_regcollation('"und-x-icu"') is null then 'default' else 'und-x-icu' end,
        folding->>'typographic', folding->>'plain', folding->>'ignored',
        -- Final sigma, sigma and sharp s. The script is plain ASCII, which no shell or editor garbles.
        U&'\03C2', U&'\03C3', U&'\00DF')
    from (select current_setting('evalcore.folding')::jsonb as folding) given
$$;
