-- A randomization test of each measure: its difference between the groups if the control group is drawn again, 4,000
-- times. A normal test fails where a small control group has few buyers or one large order.
-- key: measure
-- column p_value: twice the share of the draws whose difference is at least as far out, on the observed side
-- column chance_low: 2.5 % of the draws have a lower difference, and 2.5 % one above chance_high
with members as (
    select
        is_holdout,
        bought_anything::integer as bought_anything,
        bought_listed::integer as bought_listed,
        revenue::decimal(18, 6) as revenue  -- decimal makes the sums independent of row order
    from {{ ref('lift_customers') }}
    where is_holdout is not null
),

buyers as (
    select
        row_number() over (order by revenue, bought_listed) as buyer,
        * exclude (is_holdout)
    from members
    where bought_anything = 1
),

campaign as (
    select
        count(*) as customers,
        avg(is_holdout::integer) as holdout_share,
        holdout_share * (customers - sum(bought_anything)) as expected_non_buyers
    from members
),

observed as (
    select
        measure,
        sum(outcome)::double as total,
        avg(outcome) filter (not is_holdout) - avg(outcome) filter (is_holdout) as difference
    from (unpivot members on bought_anything, bought_listed, revenue into name measure value outcome)
    group by measure
),

drawn_buyers as (
    select
        draws.draw,
        sum(buyers.bought_anything)::double as bought_anything,
        sum(buyers.bought_listed)::double as bought_listed,
        sum(buyers.revenue)::double as revenue
    from buyers
    cross join range(4000) as draws (draw)
    where
        (hash(buyers.buyer * 4000 + draws.draw) % 1000000)::integer
        < (select (1e6 * campaign.holdout_share)::integer from campaign)
    group by draws.draw
),

differences as (
    select
        observed.measure,
        observed.difference as observed_difference,
        -- The held-out non-buyers are only counted, by a standard normal number (Box and Muller).
        sqrt(-2 * ln((hash(-2 * draw - 1) + 1.0) / 2 ^ 64)) * cos(2 * pi() * hash(-2 * draw - 2) / 2 ^ 64) as normal,
        coalesce(drawn.bought_anything, 0) + campaign.expected_non_buyers
        + normal * sqrt(campaign.expected_non_buyers * (1 - campaign.holdout_share)) as held_out,
        case observed.measure
            when 'bought_anything' then coalesce(drawn.bought_anything, 0)
            when 'bought_listed' then coalesce(drawn.bought_listed, 0)
            else coalesce(drawn.revenue, 0)
        end as held_out_total,
        (observed.total - held_out_total) / greatest(campaign.customers - held_out, 1)
        - held_out_total / greatest(held_out, 1) as drawn_difference
    from range(4000) as draws (draw)
    left join drawn_buyers as drawn using (draw)
    cross join campaign
    cross join observed
)

select
    measure,
    least(
        1,
        2 * (1 + count(*) filter (drawn_difference >= observed_difference - 1e-12)) / (1 + count(*)),
        2 * (1 + count(*) filter (drawn_difference <= observed_difference + 1e-12)) / (1 + count(*))
    ) as p_value,
    quantile_cont(drawn_difference, 0.025) as chance_low,
    quantile_cont(drawn_difference, 0.975) as chance_high
from differences
group by measure
