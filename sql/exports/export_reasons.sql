-- A short reason for each slot, for an export's --with reason. It names the customer's purchase that is closest to
-- the article: the article itself, then its product, then the nearest vector or the latest of its category.
-- kind: view
with slots as (
    select
        customer,
        article,
        source
    from {{ ref('recommendations') }}
    semi join {{ ref('export_customers') }} using (customer)
),

bought_articles as (
    select
        customer,
        article,
        row_number() over (partition by customer order by min(age), max(line) desc) as recency
    from {{ ref('history') }}
    semi join {{ ref('export_customers') }} using (customer)
    group by customer, article
),

article_details as (
    select
        article,
        codes.article_id,
        coalesce(catalogue.name, codes.article_id) as name,
        catalogue.product,
        catalogue.category,
        vectors.vector
    from {{ ref('article_codes') }} as codes
    inner join {{ ref('catalogue') }} as catalogue using (article)
    left join {{ ref('similarity_vectors') }} as vectors using (article)
),

similarities as (
    select
        slots.customer,
        slots.article,
        bought_articles.recency,
        purchased.name,
        coalesce(target.product = purchased.product, false) as is_same_product,
        coalesce(target.category = purchased.category, false) as is_same_category,
        coalesce(finite(list_cosine_similarity(target.vector, purchased.vector)), 0) as similarity
    from slots
    inner join bought_articles on slots.customer = bought_articles.customer and bought_articles.recency <= 30
    inner join article_details as target on slots.article = target.article
    inner join article_details as purchased on bought_articles.article = purchased.article
    where slots.source not in ('refill', 'popular')  -- no purchase led to those
),

nearest_purchases as (
    select
        customer,
        article,
        arg_max(name, (is_same_product, if(similarity > 0.3, similarity, 0), -recency)) as name
    from similarities
    where is_same_product or similarity > 0.3 or is_same_category
    group by customer, article
)

select
    customer,
    article_details.article_id,
    case
        when bought_articles.recency is not null then 'Because you bought ' || article_details.name
        when nearest_purchases.name is not null then 'Because you bought ' || nearest_purchases.name
        when slots.source in ('refill', 'popular', 'best_sellers') then 'A best seller'
        else 'Picked for you'
    end as reason
from slots
inner join article_details using (article)
left join bought_articles using (customer, article)
left join nearest_purchases using (customer, article)
