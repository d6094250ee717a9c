-- The mailed against the held-out customers, with a 95 % interval of the difference. A share's standard error counts
-- one more buyer and one more non-buyer in each group (Agresti and Caffo), which holds up where buyers are few.
-- key: measure
-- column measure: bought_anything, bought_listed, or revenue for each customer
-- column p_value: of the randomization test, which gives revenue's interval too
with outcomes as (
    unpivot (
        select
            is_holdout,
            columns(['bought_anything', 'bought_listed', 'revenue'])::double
        from {{ ref('lift_customers') }}
    )
    on columns(* exclude (is_holdout)) into name measure value outcome
),

groups as (
    select
        measure,
        is_holdout,
        count(*) as customers,
        avg(outcome) as mean,
        (sum(outcome) + 1) / (count(*) + 2) as smoothed,
        sum(var_samp(outcome) * (count(*) - 1)) over whole / nullif(sum(count(*) - 1) over whole, 0) as pooled,
        if(measure = 'revenue', pooled / count(*), smoothed * (1 - smoothed) / (count(*) + 2)) as variance
    from outcomes
    group by measure, is_holdout
    window whole as (partition by measure)
)

select
    mailed.measure,
    mailed.customers as mailed_customers,
    held_out.customers as held_out_customers,
    mailed.mean as mailed,
    held_out.mean as held_out,
    mailed.mean - held_out.mean as difference,
    sqrt(mailed.variance + held_out.variance) as standard_error,
    difference - if(mailed.measure = 'revenue', chance.chance_high, 1.96 * standard_error) as low,
    difference - if(mailed.measure = 'revenue', chance.chance_low, -1.96 * standard_error) as high,
    chance.p_value
from groups as mailed
inner join groups as held_out on mailed.measure = held_out.measure and not mailed.is_holdout and held_out.is_holdout
inner join {{ ref('lift_chance') }} as chance on mailed.measure = chance.measure
order by mailed.measure
