-- The customers whose lists are checked against every rule: a sample of about 20,000, and 200 with a short list.
-- column is_short: the list is tried for an article that could be added to it
with short_lists as (
    select customer
    from {{ ref('everybody') }}
    anti join (
        from {{ ref('recommendations') }}
        where rank = {{ k }}
    ) using (customer)
    where {{ rules.refill }}
    order by hash(customer)
    limit 200
)

select
    customer,
    purchases,
    customer in (select short_lists.customer from short_lists) as is_short
from {{ ref('everybody') }}
where (is_short or hash(customer) % (select count(*)::ubigint from {{ ref('everybody') }}) < 20000) is true
