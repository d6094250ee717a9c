-- The classes of articles that the rules about customers treat alike, so that no table pairs customers with articles.
-- key: article
-- cache: content
-- column article_class: the first article with the same within_values and the same condition_class
-- column bought_group: the first article with the same value of rules.bought_by; without one, the article itself
-- column condition_class: shared by the articles that the conditions on customers treat alike
-- column within_values: the article's values of the column of rules.within_bought
with class_keys as (
    select
        article,
        {{ rules.bought_by | identifier if rules.bought_by else none }}::varchar as bought_value,
        {{ rules.within_bought | identifier if rules.within_bought else none }}::varchar as within_cell,
        if(
            {{ rules.within_bought | lower in rules.single_valued }},
            list_distinct([within_cell]),
            split_values(within_cell)
        ) as within_values,
        {{ 'articles.condition_class' | sql if rules.has_classes else 0 }} as condition_class
    from {{ ref('condition_classes' if rules.has_classes else 'known_articles') }} as articles
    inner join {{ ref('catalogue') }} using (article)
)

select
    article,
    min(article) over (partition by condition_class, within_values) as article_class,
    if(bought_value is null, article, min(article) over (partition by bought_value)) as bought_group,
    condition_class,
    within_values
from class_keys
