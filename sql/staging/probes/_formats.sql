-- An example of each format of the log's times and numbers, and of each day.
with text_values as (
    select
        role,
        value,
        count(*) as lines,
        min(file) as file
    from (
        select
            file,
            case
                when is_iso_time(time_text) then time_text[:10]
                when try_cast(replace(time_text, ',', '.') as double) is null then time_text
            end as time,
            case when contains(quantity_text, '.') or contains(quantity_text, ',') then quantity_text end as quantity,
            case when contains(price_text, '.') or contains(price_text, ',') then price_text end as price
        from ({{ rows }})
        where is_header is not true and overflow is null and article_id is not null
    )
    unpivot (value for role in (time, quantity, price))
    where length(value) < 80
    group by role, value
),

examples as (
    select
        role,
        min((file, value))[2] as example,
        sum(lines)::bigint as lines,
        min(file) as file
    from text_values
    group by
        role,
        case
            when role != 'time' then translate(value, '23456789', '11111111')
            else regexp_replace(regexp_replace(value, '\d\d?:\d\d', '0:00'), '(:00:)\d\d([.,]\d)?\d*', '\100\2')
        end
)

select * replace (if(role = 'time', time_parts(example).local, example) as example)
from examples
order by lines desc, example asc
limit 100000
