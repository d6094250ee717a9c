-- The customers whose candidates the trees rank: all, or in a large shop those who have not lapsed.
-- column breadth: the factor on each source's limit, which is larger for long lists
with activity as (
    select
        customer,
        age
    from {{ ref('ranker_profiles') }}
    {% if 'event' in roles and 'customer_events' not in ranker.skip %}
    union all
    select
        customer,
        age
    from {{ ref('events') }}
    {% endif %}
),

recent_customers as (
    select distinct customer
    from activity
    where age <= (select ranking.days from {{ ref('ranking_window') }} as ranking)
)

select
    customer,
    customers.customer_age,
    customers.segment,
    {{ list_breadth }} * profile.breadth as breadth
from {{ ref('customers') }} as customers
left join recent_customers using (customer)
cross join {{ ref('shop_profile') }} as profile
cross join {{ ref('ranking_window') }} as ranking
where recent_customers.customer is not null or not ranking.is_limited
