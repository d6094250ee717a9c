-- What other customers bought right after the customer's last ten purchases.
-- key: customer, article
-- column successor_score: how often others bought it right after the customer's latest purchases
-- column successor_count: after how many of the customer's latest purchases others bought it
with latest as (
    select
        customer,
        article,
        row_number() over (partition by customer order by time desc, line desc) as recency
    from {{ ref('customer_history') }}
    semi join {{ ref('article_successors') }} using (article)
    qualify recency <= 10
)

select
    latest.customer,
    successors.next_article as article,
    (sum(round(1e6 * successors.strength / latest.recency)) / 1e6)::float as successor_score,
    count(*)::float as successor_count
from latest
inner join {{ ref('article_successors') }} as successors using (article)
group by latest.customer, successors.next_article
