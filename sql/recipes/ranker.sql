-- Candidates from many sources, ranked by boosted trees; own purchases where there was too little to train on.
-- A large shop stores only each customer's best scores, with a third to spare for articles that leave the stock, and
-- gives its lapsed customers the two-tower model's articles.
-- kind: cached
with thresholds as (
    select
        customer,
        max(score, {{ k + k // 3 + 1 }})[{{ k + k // 3 + 1 }}] as min_score
    from {{ ref('ranker_scores') }}
    where {{ list_depth == k and not rules.promote }} and (select breadth < 1 from {{ ref('shop_profile') }})
    group by customer
)

select
    customer,
    article,
    score,
    source::varchar as source
from {{ ref('ranker_scores') }}
left join thresholds using (customer)
where score >= coalesce(thresholds.min_score, 0)
union all
select
    customer,
    article,
    interest as score,
    'own_purchases' as source
from {{ ref('customer_article') }}
where (select trees.model is null from {{ ref('ranker_trees') }} as trees)
{% if not is_ranker_customized %}
union all
from {{ ref('lapsed_scores') }}
{% endif %}
