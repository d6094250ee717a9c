-- How good each buyer's list was. Every buyer has a row, new customers and those with no list too.
-- key: customer
-- column kind: recent (bought in the 30 days before the cut-off), lapsed, or new
-- column average_precision: the sum of the precision at each hit / min(k, distinct articles bought)
-- column repeat_precision: average_precision, counting only articles that the customer had bought before
-- column first_time_precision: average_precision, counting only articles new to the customer
-- column is_personal: the customer has a history, and the list is more than best sellers
-- column revenue: what the customer spent in the period on articles of the list; null if the log has no prices
with bought as (
    select
        customer,
        article,
        before.age is not null as is_repeat
    from {{ ref(tested.truth) }}
    left join {{ ref(tested.history) }} as before using (customer, article)
),

slots as (  -- an article listed twice scores once, and wastes its second slot
    select
        customer,
        article,
        min(rank) as rank
    from {{ ref(tested.lists) }}
    group by customer, article
),

hits as (
    select
        customer,
        bought.is_repeat,
        (1 / log2(slots.rank + 1))::decimal(18, 15) as gain,
        (row_number() over (partition by customer order by slots.rank) / slots.rank)::decimal(18, 15) as precision,
        (row_number() over in_kind / slots.rank)::decimal(18, 15) as precision_in_kind
    from slots
    inner join bought using (customer, article)
    window in_kind as (partition by customer, bought.is_repeat order by slots.rank)
),

hit_totals as (
    select
        customer,
        count(*) as hits,
        sum(gain) as gain,
        sum(precision) as precisions,
        sum(precision_in_kind) filter (is_repeat) as repeat_precisions,
        sum(precision_in_kind) filter (not is_repeat) as first_time_precisions
    from hits
    group by customer
),

targets as (
    select
        customer,
        count(*) as bought,
        least({{ k }}, count(*)) as possible,
        nullif(least({{ k }}, count(*) filter (is_repeat)), 0) as possible_repeats,
        nullif(least({{ k }}, count(*) filter (not is_repeat)), 0) as possible_first_times
    from bought
    group by customer
),

last_visits as (
    select
        customer,
        min(age) as age
    from {{ ref(tested.history) }}
    group by customer
)

select
    customer,
    case when last_visits.age <= 30 then 'recent' when last_visits.age > 30 then 'lapsed' else 'new' end as kind,
    targets.bought,
    coalesce(hit_totals.hits, 0) as hits,
    coalesce(hit_totals.precisions, 0) / targets.possible as average_precision,
    coalesce(hit_totals.hits, 0) / targets.bought as recall,
    coalesce(hit_totals.hits, 0) / {{ k }} as precision,
    coalesce(hit_totals.gain, 0)
    / list_sum([1 / log2(slot + 1) for slot in generate_series(1, targets.possible)]) as ndcg,
    coalesce(hit_totals.repeat_precisions, 0) / targets.possible_repeats as repeat_precision,
    coalesce(hit_totals.first_time_precisions, 0) / targets.possible_first_times as first_time_precision,
    list_measures.customer is not null as has_list,
    coalesce(list_measures.is_personal, false) and last_visits.age is not null as is_personal,
    list_measures.novelty,
    list_measures.products,
    list_measures.categories,
    if({{ 'price' in roles and tested.truth == 'ground_truth' }}, coalesce(list_measures.revenue, 0), null) as revenue
from targets
left join hit_totals using (customer)
left join {{ ref('list_metrics') }} as list_measures using (customer)
left join last_visits using (customer)
