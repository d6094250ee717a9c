-- A customer's age band, and their segment where the customers file has one.
create macro segment_of(age, segment) as concat_ws(
    ' ',
    case
        when age < 25 then 'under 25'
        when age < 35 then '25-34'
        when age < 45 then '35-44'
        when age < 55 then '45-54'
        when age >= 55 then '55 and over'
        else 'unknown'
    end,
    segment
)
