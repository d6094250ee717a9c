-- The customers' attributes, and what the two-tower model searches for each. A lapsed customer's articles are their
-- list, with some to spare for the rules, and nearly all of those are among the top sellers.
-- column count: how many articles to find
-- column pool_size: how many of the active articles to search, by demand; null for all
-- column tokens: a hash of each attribute
select
    customer,
    ceil(coalesce({{ places('learned_neighbours') }} * ranked.breadth, 17 * {{ list_breadth }}))::integer as count,
    if(ranked.customer is null and not {{ rules.has_classes }}, {{ [1500, 20 * k] | max }}, null) as pool_size,
    coalesce(channels.channel_preference, 0) as channel_preference,
    customer_tokens(customers.customer_age, customers.segment) as tokens
from {{ ref('customers') }} as customers
left join {{ ref('customer_breadth') }} as ranked using (customer)
left join {{ ref('customer_channels') }} as channels using (customer)
