-- A customer's list, or the cold-start list if they have none: from recommend('c17'). 17850 finds 17850.0.
-- arguments: given_id, n := {{ k }}
with exact as (
    select customer
    from {{ ref('customer_codes') }}
    where customer_id = folded_id(given_id::varchar)
),

by_number as (
    select customer
    from {{ ref('customer_numbers') }}
    where number = as_number(given_id::varchar)
),

requested as (
    select
        case
            when typeof(given_id) like '%]'
                then error('recommend() takes one customer id. For a cart, use together([...]).')
            when n > {{ k }} then error('This build''s lists hold ' || {{ k }} || ' articles. For more, build with -k.')
            else coalesce(max(customer), -1)
        end as customer
    from {{ ref('everybody') }}
    where customer = coalesce((from exact), (from by_number))
)

select
    lists.rank,
    article_codes.article_id,
    catalogue.name,
    lists.score,
    lists.source
from {{ ref('recommendations') }} as lists
inner join {{ ref('article_codes') }} as article_codes using (article)
inner join {{ ref('catalogue') }} as catalogue using (article)
where lists.customer = (select requested.customer from requested) and lists.rank <= n
order by lists.rank
