-- The distinct values in a catalogue cell: 'Sale, Gift' has two. They are separated by a comma, semicolon or bar,
-- but not by the comma in a number such as 1,5. A list's brackets and quotes are dropped. A blank cell has no values.
create macro split_values(cell) as list_sort(list_distinct([
    nullif(trim(value, ' []"'''), '')
    for value in regexp_extract_all(coalesce(cell::varchar, ''), '(?:\d,\d|[^,;|])+')
]))
