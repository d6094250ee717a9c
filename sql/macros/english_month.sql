-- A date with its month in English. `words` are the months as the log writes them, and `months` their English names.
create macro english_month(text, words, months) as coalesce(
    regexp_replace(
        text,
        '^(.*\PL|)(?:' || list_aggr(words, 'string_agg', '|') || ')(\PL.*|)$',
        '\1' || months[list_position(
            words, regexp_extract(text, '^(?:.*\PL|)(' || list_aggr(words, 'string_agg', '|') || ')(?:\PL.*|)$', 1)
        )] || '\2'
    ),
    text
)
