-- The expected demand for each article that has not sold, from how similar articles started: their share of the
-- sales in their first week. Its product's starts are shrunk toward its category's, and those toward the shop's.
-- Without the role `launch` and without promotions no such article is a candidate, and there are no rows.
-- key: article
-- column demand: its expected share of the sales up to the horizon
-- column is_launching: it launches before the horizon, or did in the last 14 days
-- column days_to_launch: days from the cut-off to its launch
-- column product: the code that its product has in `articles`, if any; `category` and `department` likewise
{% set is_needed = 'launch' in roles or rules.promote | length > 0 %}
with bounds as (  -- Starts are taken from the last 13 weeks, but not from the log's first days.
    select least({{ cutoff }} - max(day) + 91, ({{ cutoff }} - min(day)) * 0.9)::integer as max_age
    from {{ ref('daily_purchases') }}
),

starts as (
    select
        article,
        sum(round(1e9 / daily.purchases)) / 1e9 / least(7, any_value(articles.days_on_sale)) as demand
    from {{ ref('sales') }} as sales
    inner join {{ ref('articles') }} as articles using (article)
    inner join {{ ref('daily_purchases') }} as daily using (day)
    where
        day >= (select {{ cutoff }} - bounds.max_age from bounds)
        and articles.days_on_sale <= (select bounds.max_age from bounds)
        and sales.age > articles.days_on_sale - 7
    group by article
),

estimates as (
    select
        article,
        known.article_id,
        (catalogue.launch - {{ cutoff }})::integer as days_to_launch,
        min(articles.product) over same_product as product,
        min(articles.category) over same_category as category,
        min(articles.department) over (partition by catalogue.{{ input.broadest_category }}) as department,
        coalesce(avg(starts.demand::decimal(18, 12)) over (), 1e-7) as shop_mean,
        (coalesce(sum(starts.demand::decimal(18, 12)) over same_category, 0) + 5 * shop_mean)
        / (count(starts.demand) over same_category + 5) as category_mean,
        (coalesce(sum(starts.demand::decimal(18, 12)) over same_product, 0) + category_mean)
        / (count(starts.demand) over same_product + 1) as product_mean
    from {{ ref('known_articles') }} as known
    inner join {{ ref('catalogue') }} as catalogue using (article)
    left join {{ ref('articles') }} as articles using (article)
    left join starts using (article)
    window
        same_category as (partition by catalogue.category),
        same_product as (partition by catalogue.product, if(catalogue.product is null, article, null))
)

select
    article,
    product,
    category,
    department,
    days_to_launch,
    coalesce(days_to_launch between -14 and {{ horizon }} - 1, false) as is_launching,
    product_mean
    * (1 - least(greatest(days_to_launch, 0), {{ horizon }} - 1) / {{ horizon }})
    -- Later rows can change an unsold article's code, so equal estimates are told apart by the id.
    * (1 - (row_number() over (partition by product_mean order by article_id) - 1) % 5000 / 1e6) as demand
from estimates
anti join {{ ref('articles') }} using (article)
where {{ is_needed }}
