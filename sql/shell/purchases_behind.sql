-- A customer's purchases that have most to do with each of some articles:
-- from purchases_behind('c17', ['0706016001']).
-- arguments: given_customer_id, given_article_ids
with requested_customer as (
    select customer
    from {{ ref('customer_codes') }}
    where customer_id = given_customer_id::varchar
),

bought_articles as (
    select
        article,
        count(distinct day) as times,
        max(day) as last_day
    from {{ ref('history') }}
    where customer = (select requested_customer.customer from requested_customer)
    group by article
),

requested as (
    select *
    from {{ ref('article_codes') }}
    where list_contains(given_article_ids::varchar[], article_id)
),

related_pairs as (
    select
        requested.article_id as for_article_id,
        bought_articles.*,
        bought.name,
        list_cosine_similarity(bought_vectors.vector, target_vectors.vector) as similarity,
        case
            when bought_articles.article = requested.article then 'this article'
            when bought.product = target.product then 'the same product'
            when similarity > 0.3 then 'a related article'
            when bought.category = target.category then 'the same category'
        end as relation
    from requested
    cross join bought_articles
    inner join {{ ref('catalogue') }} as target on requested.article = target.article
    inner join {{ ref('catalogue') }} as bought on bought_articles.article = bought.article
    left join {{ ref('similarity_vectors') }} as target_vectors on requested.article = target_vectors.article
    left join {{ ref('similarity_vectors') }} as bought_vectors on bought_articles.article = bought_vectors.article
)

select
    related_pairs.for_article_id,
    row_number() over (
        partition by related_pairs.for_article_id
        order by
            related_pairs.relation = 'this article' desc, related_pairs.relation = 'the same product' desc,
            related_pairs.similarity desc, related_pairs.last_day desc, article asc
    ) as place,
    related_pairs.relation,
    codes.article_id,
    related_pairs.name,
    related_pairs.times,
    related_pairs.last_day
from related_pairs
inner join {{ ref('article_codes') }} as codes using (article)
where related_pairs.relation is not null
qualify place <= 3
order by related_pairs.for_article_id, place
