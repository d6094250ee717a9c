-- Whether a stock column, of counts or of words, says that there is some.
create macro in_stock(stock) as coalesce(
    finite(parse_number(stock, '.')) > 0,
    case when prefix(stock, '#') then false end,
    not regexp_matches(
        plain_words(lower(stock)),
        '^(n|f|no|false|falsch|faux|nein|non|nao|nee|nej|nie|none|null|nan|n a|)$|^(not|no|non|nicht|niet|sin|sem) '
        || '|out ?of|sold ?out|unavailable|backorder|discontinued'
        || '|ausverkauft|epuise|rupture|agotado|esgotado|esaurito|uitverkocht'
    ),
    false
)
