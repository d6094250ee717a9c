{# Part of a round of selected_articles.sql: for each row of `states`, the first `depth` articles of the pool's refill
   that are in the customer's classes and in no full large group. Customers in the same state share one request. #}
with requests as (
    select
        customer,
        customer_class,
        pool,
        depth,
        coalesce(closed.large_groups, []) as closed_groups,
        min(customer) over (partition by customer_class, pool, depth, closed.large_groups) as request
    from states
    left join (
        select
            customer,
            list_sort(list(group_code)) as large_groups
        from full_groups
        where group_code in (select unnest(queues.large_groups) from queues)
        group by customer
    ) as closed using (customer)
    where depth > 0 and room > 0
),

queue_entries as (
    select
        request,
        pool,
        depth,
        queues.queue,
        unnest(generate_series(1, least(depth, queues.queue_length))) as queue_index
    from requests
    inner join {{ ref('allowed_classes') }} using (pool, customer_class)
    inner join queues using (pool, article_class)
    where customer = request and not list_has_any(queues.large_groups, requests.closed_groups)
),

responses as (
    select
        request,
        article,
        -1e39 * position as sort_key,  -- below that of any score
        count(*) over (partition by request) >= depth as has_more
    from queue_entries
    inner join {{ ref('refill_queues') }} using (pool, queue, queue_index)
    qualify row_number() over (partition by request order by position) <= depth
)

select
    requests.customer,
    requests.pool,
    responses.* exclude (request)
from requests
inner join responses using (request)
