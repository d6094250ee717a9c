-- For each given article without a vector: the cosine of who bought it and who bought another.
-- A customer with over 1,000 articles is a reseller, says little about any two of them, and is left out.
with purchases as materialized (
    select distinct
        customer,
        article
    from {{ ref('baskets') }}
    where
        customer is not null and exists (
            from {{ ref('query_articles') }} as queries
            where queries.vector is null
        )
),

owners as materialized (
    from purchases
    anti join (
        select customer from purchases as resellers
        group by customer
        having count(*) > 1000
    ) using (customer)
),

sizes as (
    select
        article,
        count(*) as buyers
    from owners
    group by article
),

shared as (
    select
        query_lines.article as given_article,
        target_lines.article,
        count(*) as buyers
    from owners as query_lines
    inner join owners as target_lines using (customer)
    where
        query_lines.article in (
            select queries.article from {{ ref('query_articles') }} as queries
            where queries.vector is null
        )
    group by all
)

select
    shared.given_article,
    shared.article,
    shared.buyers / sqrt(given_sizes.buyers * sizes.buyers) as score
from shared
inner join sizes as given_sizes on shared.given_article = given_sizes.article
inner join sizes on shared.article = sizes.article
where shared.given_article != shared.article
