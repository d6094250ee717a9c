-- The weight of each of the customer's last purchases in their vector, by product2vec.strategy.
-- column weight: what the purchase counts for in the customer's vector
with usable as (
    select
        customer,
        article,
        row_number() over (partition by customer order by recency desc) as position,
        count(*) over (partition by customer) as purchases
    from {{ ref('product2vec_purchases') }}
    semi join {{ ref('product2vec_vectors') }} using (article)
)

select
    customer,
    article,
    case {{ product2vec.strategy }}
        when 'weighted_mean' then 0.5 + 0.5 * (position - 1) / greatest(purchases - 1, 1)
        else 1
    end as weight
from usable
where {{ product2vec.strategy }} != 'recent' or position = purchases
