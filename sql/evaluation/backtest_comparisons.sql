-- Each recipe's MAP less each other's, with a paired 95 % interval. A customer who buys in several
-- periods is one observation, since their periods are not independent.
-- key: recipe, baseline
-- column first_time_difference: the same, counting only articles new to the customer
-- column revenue_difference: the same for the revenue of the hits, for each buyer
with differences as (
    select
        tested.recipe,
        other.recipe as baseline,
        cutoff,
        customer,
        unnest(['all', 'first_time', 'revenue']) as measure,
        unnest([
            tested.average_precision - other.average_precision,
            tested.first_time_precision - other.first_time_precision,
            tested.revenue - other.revenue
        ]) as gain
    from {{ ref('backtest_customers') }} as tested
    inner join {{ ref('backtest_customers') }} as other using (cutoff, customer)
    where tested.recipe != other.recipe
),

weighted_differences as (
    select
        *,
        1 / count(*) over period / count(distinct cutoff) over (partition by measure) as weight,
        avg(gain) over period as period_gain
    from differences
    where gain is not null
    window period as (partition by recipe, baseline, measure, cutoff)
),

by_customer as (
    select
        recipe,
        baseline,
        measure,
        sum(weight * gain) as gain,
        sum(weight * (gain - period_gain)) as deviation
    from weighted_differences
    group by recipe, baseline, measure, customer
),

totals as (
    select
        recipe,
        baseline,
        measure,
        sum(gain) as difference,
        1.96 * sqrt(sum(deviation ** 2) * count(*) / nullif(count(*) - 1, 0)) as margin
    from by_customer
    group by recipe, baseline, measure
)

select
    recipe,
    baseline,
    {% for measure, prefix in {'all': '', 'first_time': 'first_time_', 'revenue': 'revenue_'}.items() %}
    max(totals.difference) filter (measure = {{ measure }}) as {{ (prefix ~ 'difference') | identifier }},
    max(totals.difference - totals.margin) filter (measure = {{ measure }}) as {{ (prefix ~ 'low') | identifier }},
    max(totals.difference + totals.margin) filter (measure = {{ measure }}) as {{ (prefix ~ 'high') | identifier }},
    {% endfor %}
from totals
group by recipe, baseline
order by recipe, baseline
