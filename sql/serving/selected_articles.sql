-- The articles of each list under caps, promotions and rules about customers. Each pool in turn offers the recipe's
-- articles by score and then the refill, and an article is taken if each of its capped groups has room.
-- All lists advance together, one batch of articles a round. A list reads further into the refill only when it has
-- used up its offers, so most take one round for each pool.
-- column pool: the promotion that took the article, or 0
{% from 'serving/_groups.sql' import join_groups with context %}
with recursive queues as materialized (
    from {{ ref('refill_queues') }}
    where queue_index = 1
),

rounds as (
    select
        customer,
        customer_class,
        {{ 1 if rules.promote else 0 }} as pool,  -- null once the list is finished
        0::bigint as depth,  -- how much of the refill is on offer
        []::integer[] as articles,
        []::integer[] as article_pools
    from {{ ref('list_owners') }}
    where customer = owner
    union all
    (
        with kept as (
            select
                customer,
                pool,
                unnest(articles) as article,
                unnest(article_pools) as taken_by
            from rounds
            where pool is not null
        ),

        kept_groups as (
            select
                customer,
                group_code,
                cap,
                count(*) as article_count
            from {{ join_groups('kept' | sql) }}
            group by all
        ),

        full_groups as (
            from kept_groups
            where article_count >= cap
        ),

        states as (
            {% include 'serving/_round_states.sql' %}
        ),

        refill_offers as (
            {% include 'serving/_refill_offers.sql' %}
        ),

        fitting as (
            {% include 'serving/_batches.sql' %}
        ),

        outcomes as (
            select
                states.*,
                list_filter(
                    coalesce(fitting.batch, []), lambda article, nth: (fitting.taken_mask >> nth) & 1 = 1
                )[:states.room] as taken,
                coalesce(fitting.has_more, false) as has_more_offers,
                states.depth = 0 or longer_refills.customer is not null as has_more_refill,
                len(taken) = states.room or not (has_more_offers or has_more_refill) as is_pool_done
            from states
            left join fitting using (customer)
            left join (
                select distinct customer from refill_offers
                where has_more
            ) as longer_refills using (customer)
        )

        select
            customer,
            customer_class,
            if(is_pool_done, next_pool, pool) as new_pool,
            case when is_pool_done then 0 when has_more_offers then depth else greatest(4 * depth, batch_size) end,
            articles || taken,
            list_resize(article_pools, len(articles) + len(taken), pool)
        from outcomes
    )
)

select
    customer,
    unnest(articles) as article,
    unnest(article_pools) as pool
from rounds
where rounds.pool is null
