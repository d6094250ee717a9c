-- The period's baskets with two or more articles, 20,000 at most. From one article of each, the others are to be found.
-- reads: future
-- cache: content
-- column cart: the basket's number
-- column is_given: the article that is given
with members as (
    select distinct
        basket,
        article
    from {{ ref('basket_lines') }}
    where day >= {{ cutoff }} and day < {{ cutoff }} + {{ horizon }}
)

select
    dense_rank() over (order by basket)::integer as cart,
    article,
    row_number() over (partition by basket order by hash(basket, article)) = 1 as is_given
from (
    from members
    qualify count(*) over (partition by basket) > 1
)
qualify cart <= 20000
