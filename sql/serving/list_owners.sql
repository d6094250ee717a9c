-- Whose list each customer gets. Those of one class who have the same scores, or none, and no exclusions share one
-- list, which is made once. Under `rules.refill = false`, a customer to whom the recipe offers nothing has no row.
-- column owner: the customer for whom the list is made
with scored as (
    select
        customer,
        sum(hash(hash(article, pool, score, source))) as checksum
    from {{ ref('pool_scores') }}
    group by customer
),

individual as (
    select customer from {{ ref('excluded_pairs') }}
    union distinct
    select customer from {{ ref('repeat_groups') }}
)

select
    customer,
    classes.customer_class,
    min(customer) over (partition by classes.customer_class, scored.checksum, individual.customer) as owner
from {{ ref('customer_classes') }} as classes
left join scored using (customer)
left join individual using (customer)
where {{ rules.refill or is_shared_recipe }} or scored.customer is not null
