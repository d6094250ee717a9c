-- What each customer of a campaign's file bought in the period. One whom the log lacks bought nothing.
-- key: customer_id
-- column is_holdout: is in the control group; null if the file does not say
-- column bought_listed: bought an article of their own list; null if the file has no lists
with spending as (
    select
        customer,
        sum(price::double * quantity) as revenue
    from {{ ref('purchases') }}
    where day >= {{ cutoff }} and day < {{ cutoff }} + {{ horizon }}
    group by customer
)

select
    slots.customer_id,
    bool_or(slots.is_holdout) as is_holdout,
    count(spending.customer) > 0 as bought_anything,
    case when count(slots.article_id) > 0 then count(truth.article) > 0 end as bought_listed,
    case when {{ 'price' in roles }} then coalesce(max(spending.revenue), 0) end as revenue
from {{ ref('coded_lists') }} as slots
left join spending using (customer)
left join {{ ref('ground_truth') }} as truth using (customer, article)
group by slots.customer_id
