-- Those of the lines of $candidates that are a customer's id, or that id without leading zeros or a final `.0`.
with spellings as (
    select unnest([customer_id, replace(customer_id, '.0', ''), ltrim(customer_id, '0')]) as spelling
    from coded.customer_codes
)

select distinct spelling
from spellings
where spelling in (select unnest(string_split($candidates, chr(10))))
