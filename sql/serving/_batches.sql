{# Part of a round of selected_articles.sql: each customer's best offers that no full group blocks, and which of them
   fit the caps when they are tried in order. Bit n of a mask stands for the batch's nth article. #}
{% from 'serving/_filters.sql' import keep_allowed with context %}
{% from 'serving/_groups.sql' import join_groups with context %}
with offers as (
    select
        customer,
        article,
        pack_sort_key(score, article) as sort_key
    from {{ ref('pool_scores') }}
    semi join states using (customer, pool)
    union all
    select
        customer,
        article,
        sort_key
    from {{ keep_allowed('refill_offers' | sql) }}
    anti join {{ ref('pool_scores') }} using (customer, article)
),

batches as (
    select
        customer,
        best.articles[:states.batch_size] as batch,
        len(best.articles) > states.batch_size as has_more
    from (
        select
            customer,
            arg_max(article, sort_key, {{ [2 * k + 2, 62] | min + 1 }}) as articles
        from offers
        anti join kept using (customer, article)
        anti join (
            select *
            from {{ join_groups('offers' | sql) }}
            semi join full_groups using (customer, group_code)
        ) using (customer, article)
        group by customer
    ) as best
    inner join states using (customer)
),

batch_articles as (
    select
        customer,
        unnest(batch) as article,
        1::bigint << generate_subscripts(batch, 1) as article_bit
    from batches
),

contested_groups as (  -- those with more articles in the batch than they have room for
    select
        customer,
        bit_or(members.article_bit) as mask,
        min(members.cap - coalesce(kept_groups.article_count, 0)) as room
    from {{ join_groups('batch_articles' | sql) }} as members
    left join kept_groups using (customer, group_code)
    group by customer, group_code
    having count(*) > room
)

select
    customer,
    batches.has_more,
    batches.batch,
    list_reduce(
        generate_series(1, len(batches.batch)),
        lambda taken, nth: if(
            len(list_filter(
                contested.groups,
                lambda capped: (capped.mask >> nth) & 1 = 1 and bit_count(capped.mask & taken) >= capped.room
            )) > 0,
            taken,
            taken | (1::bigint << nth)
        ),
        0::bigint
    ) as taken_mask
from batches
left join (
    select
        customer,
        list(struct_pack(mask, room)) as groups
    from contested_groups
    group by customer
) as contested using (customer)
