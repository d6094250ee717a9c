-- For `audience`: each customer's purchases of the last year, one for each article and day.
-- kind: view
-- column is_target: the article is one of the requested, or stands in for them
-- column weight: decays with age. It is a whole number, so that sums do not depend on row order
with requested_articles as (
    select catalogue.*
    from {{ ref('catalogue') }} as catalogue
    where article in (select cart.given_article from {{ ref('query_cart') }} as cart)
),

last_year as (
    select distinct
        customer,
        article,
        age
    from {{ ref('history') }}
    where age <= 365
),

targets as (  -- for articles that nobody has bought yet, their products stand in, or else their categories
    select
        article,
        case
            when article in (select requested_articles.article from requested_articles) then 1
            when product in (select requested_articles.product from requested_articles) then 2
            when category in (select requested_articles.category from requested_articles) then 3
        end as distance
    from {{ ref('catalogue') }}
    semi join last_year using (article)
    qualify distance = min(distance) over ()
)

select
    customer,
    article,
    article in (select targets.article from targets) as is_target,
    (1000 / sqrt(age + 6))::integer as weight
from last_year
