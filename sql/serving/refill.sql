-- The eligible articles in the order that fills up short lists: by popularity, then older sellers by count.
-- A recipe with one list for everybody (`-- key: article`) comes before them. rules.boost applies to each.
-- key: article
-- column position: 1 for the article that is offered first
with shared_scores as (
    {% if is_shared_recipe %}
    from {{ ref(recipe) }}
    {% else %}
    select
        0 as article,
        0 as score
    where false
    {% endif %}
),

boosted as (
    select
        article,
        {{ 'boosts.factor' | sql if rules.boost else 1 }} as factor,
        boost_score(shared_scores.score, factor) as score
    from {{ ref('article_boosts' if rules.boost else 'eligible_articles') }} as boosts
    left join shared_scores using (article)
)

select
    article,
    row_number() over (
        order by
            boosted.score desc nulls last,
            popularity.popularity * boosted.factor desc nulls last,
            case when popularity.popularity is null then totals.purchases * boosted.factor end desc nulls last,
            boosted.factor desc,
            articles.sale_order asc nulls last,
            unsold.demand desc nulls last,
            article_rules.article_id asc
    ) as position,
    coalesce(boosted.score, -position)::float as score,
    if(boosted.score is null, 'refill', {{ recipe }}) as source
from {{ ref('eligible_articles') }}
inner join {{ ref('article_rules') }} as article_rules using (article)
left join {{ ref('sale_order') }} as articles using (article)
inner join boosted using (article)
left join {{ ref('unsold_demand') }} as unsold using (article)
left join {{ ref('popularity') }} as popularity using (article)
left join {{ ref('article_totals') }} as totals using (article)
