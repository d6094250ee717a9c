-- The articles for which the conditions with `customer.COLUMN` give the same result for every customer.
-- key: article
-- column condition_class: the first such article
-- column pools: the pools that the article is in for at least one customer
with outcomes as (
    select
        article_key,
        sum(md5_number_lower(concat(customer_key, ' ', pool))) as checksum,
        list_sort(list(distinct pool)) as pools
    from {{ ref('condition_matches') }}
    group by article_key
)

select
    article,
    min(article) over (partition by outcomes.checksum) as condition_class,
    coalesce(outcomes.pools, []) as pools
from {{ ref('condition_articles') }}
left join outcomes using (article_key)
