-- The time that a number stands for. A count since 1970 is moved to `zone`, unless that is null.
create macro time_of_number(number, zone) as case
    when number between 20000 and 80000  -- a spreadsheet's days since 1899
        then timestamp '1899-12-30' + to_seconds(round(number * 86400))
    when number between 2.4e6 and 2.5e6  -- a Julian day, as SQLite stores it
        then timestamp '1970-01-01' + to_seconds(round((number - 2440587.5) * 86400))
    when number between 19e6 and 21e6 or number between 19e10 and 21e10 or number between 19e12 and 21e12
        then try_strptime(number::bigint::varchar, ['%Y%m%d', '%Y%m%d%H%M', '%Y%m%d%H%M%S'])
    when number between 6.3e17 and 6.6e17  -- .NET's ticks of 100 ns since the year 1, from 1997 on
        then timestamp '0001-01-01' + to_seconds(round(number / 1e7))
    when number between 1e8 and 1e19  -- seconds, or thousandths of them, and so on
        then
            timezone(
                coalesce(zone, 'UTC'),
                make_timestamptz((number * 1000 ^ (2 - floor((log10(number) - 8) / 3)))::bigint)
            )
end
