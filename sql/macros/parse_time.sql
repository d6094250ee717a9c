-- A time that is ISO, has one of the strptime `formats`, or is a number. One that names its own zone is moved to
-- `zone`, unless that is null. The quick readings come first, and only text that fails them pays for the others.
create macro parse_time(text, formats, zone) as coalesce(
    case when is_iso_time(text) and not list_contains(formats, '%Y-%d-%m') then try_cast(text as timestamp) end,
    try_strptime(text, formats)::timestamp,
    list_transform([try_cast(replace(text, ',', '.') as double)], lambda number: time_of_number(number, zone))[1],
    list_transform(
        [time_parts(text)],
        lambda parts: case
            when zone is null or parts.zone = '' then try_strptime(parts.local, formats)::timestamp
            else timezone(zone, try_cast(
                try_strptime(parts.local, formats)::timestamp::varchar
                || regexp_replace(regexp_replace(parts.zone, '^Z$', 'UTC'), '^\w', ' \0') as timestamptz
            ))
        end
    )[1]
)
