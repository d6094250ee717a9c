-- An id that a data frame turned into 17850.0 is 17850.
create macro number_as_text(number) as nullif(regexp_replace(number::varchar, '^-?nan$|\.0+$', ''), '')
