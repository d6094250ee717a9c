-- How many lists could not be filled, for lack of articles that the rules allow.
-- severity: notice
select
    format(
        '{:,} lists have fewer than {} articles, because no more are eligible for those customers.',
        customers.total - full_lists.total, {{ k }}
    ) as problem
from (select count(*) filter (customer >= 0) as total from {{ ref('everybody') }}) as customers
cross join (
    select count(*) as total
    from {{ ref('recommendations') }}
    where rank = {{ k }} and customer >= 0
) as full_lists
where full_lists.total < customers.total and {{ rules.refill }}
