-- The first label of each code in a lookup table.
select
    code,
    first(label) as label
from ({{ rows }})
where code is not null and label is not null
group by code
order by code
limit 1000
