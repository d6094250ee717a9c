-- The measures of each tested list that need no ranks. A measure is null where the shop lacks its column role.
-- kind: view
-- column is_personal: the list is more than best sellers and promotions
-- column novelty: the share of the list that the customer had never bought
-- column products: the different products in the list; an article without one counts as its own
-- column categories: the different categories in the list, of the finest level
-- column revenue: what the customer spent in the period on articles of the list
with slots as (
    select
        customer,
        article,
        bool_or(source not in {{ ['refill', 'popular'] + rules.promote | map(attribute='name') | list }}) as is_personal
    from {{ ref(tested.lists) }}
    group by customer, article
)

select
    customer,
    bool_or(slots.is_personal) as is_personal,
    avg((before.age is null)::integer) as novelty,
    if({{ 'product' in roles }}, count(distinct catalogue.product) + count_if(catalogue.product is null), null)::integer
        as products,
    if({{ 'category' in roles }}, count(distinct catalogue.category), null) as categories,
    sum(spending.revenue)::double as revenue
from slots
left join {{ ref(tested.history) }} as before using (customer, article)
left join {{ ref('catalogue') }} as catalogue using (article)
left join (
    from {{ ref('purchase_revenue') }}
    where {{ tested.truth == 'ground_truth' }}  -- A tested basket is no customer.
) as spending using (customer, article)
group by customer
