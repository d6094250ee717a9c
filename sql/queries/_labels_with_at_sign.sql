-- The articles' ids, names and categories that contain `@`, except where a customer's address has the same domain.
with labels as (
    select unnest([article_id, name, category]) as label
    from catalogue
)

select distinct label
from labels
where
    contains(label, '@')
    and regexp_extract(lower(label), '@([\pL\pN.-]*\pL)', 1) not in (
        select split_part(lower(customer_codes.customer_id), '@', 2) from coded.customer_codes
    )
