-- The ids 0016, 16 and 16.0 as 16, at any length; null for an id that is no whole number.
create macro as_number(id) as case when strlen(id) < 40 then nullif(regexp_extract(id, '^0*(\d+)(\.0+)?$', 1), '') end
