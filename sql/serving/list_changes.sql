-- What changed against the lists published before. One row, or none for a first build.
-- column churn: the share of slots whose article is new to the list, over at most 20,000 customers in both builds
with previous_slots as (
    select customer_id
    from {{ ref('previous_lists') }}
    where rank = 1
),

listed as (
    select customer
    from {{ ref('recommendations') }}
    where rank = 1 and customer >= 0
),

matched as (
    select
        codes.customer,
        customer_id
    from {{ ref('customer_codes') }} as codes
    semi join listed using (customer)
    semi join previous_slots using (customer_id)
),

sampled as (
    select *
    from matched
    order by hash(customer)
    limit 20000
),

old_slots as (
    select
        sampled.customer,
        previous.article_id
    from {{ ref('previous_lists') }} as previous
    inner join sampled using (customer_id)
),

new_slots as (
    select old_slots.customer is null as is_new
    from {{ ref('recommendations') }}
    semi join sampled using (customer)
    inner join {{ ref('article_codes') }} using (article)
    left join old_slots using (customer, article_id)
)

select
    (select count(*) from previous_slots) as customers_before,
    (select count(*) from listed) - (select count(*) from matched) as customers_added,
    (select count(*) from previous_slots) - (select count(*) from matched) as customers_dropped,
    (select avg(is_new::integer) from new_slots) as churn,
    {{ previous.lists.refilled_share if previous else 0 }}::double as refilled_share_before
where exists (from previous_slots)
