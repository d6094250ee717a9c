-- Each customer's best k of the recipe's articles, filled up from the refill.
-- kind: view
with top_scores as materialized (
    select
        customer,
        max(sort_key, {{ k }}) as sort_keys,
        arg_max(source, sort_key, {{ k }}) as sources,
        [unpack_article(best_key) for best_key in sort_keys] as articles
    from (
        select
            *,
            pack_sort_key(score, article) as sort_key
        from {{ ref('allowed_scores') }}
    )
    group by customer
),

refill_articles as (
    from {{ ref('refill') }}
    where {{ rules.refill }} or source != 'refill'
),

short_lists as materialized (
    select
        customer,
        coalesce(top_scores.articles, []) as articles
    from {{ ref('customers') }}
    left join top_scores using (customer)
    where coalesce(len(top_scores.articles), 0) < {{ k }}
),

reachable as (  -- A customer with n exclusions needs at most the first k + n of the refill.
    select
        customer,
        unnest(generate_series(1, {{ k }} + count(*))) as position
    from {{ ref('excluded_pairs') }}
    semi join short_lists using (customer)
    group by customer
),

customer_refills as (
    select
        customer,
        coalesce(arg_min(article, position, {{ k }}) filter (excluded.article is null), []) as articles
    from reachable
    inner join refill_articles using (position)
    left join {{ ref('excluded_pairs') }} as excluded using (customer, article)
    group by customer
),

filled_lists as (
    select
        customer,
        len(short_lists.articles) as scored_count,
        list_filter(
            coalesce(customer_refills.articles, (select arg_min(article, position, {{ k }}) from refill_articles)),
            lambda filler: not list_contains(short_lists.articles, filler)
        )[:{{ k }} - scored_count] as filler_articles
    from short_lists
    left join customer_refills using (customer)
)

select
    customer,
    generate_subscripts(articles, 1) as rank,
    unnest(articles) as article,
    unnest(sort_keys)::float + 0 as score,  -- adding 0 turns -0.0 into 0.0
    unnest(sources) as source
from top_scores
union all
select
    slots.*,
    refill_articles.score,
    refill_articles.source
from (
    select
        customer,
        scored_count + generate_subscripts(filler_articles, 1) as rank,
        unnest(filler_articles) as article
    from filled_lists
) as slots
inner join refill_articles using (article)
