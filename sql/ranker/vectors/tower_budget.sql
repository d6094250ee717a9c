-- The number of samples that the two-tower model trains on. One row.
-- column first_time_share: the share of recent purchases that were new to their customer
-- column factor: `ranker.effort`, and less in a shop of repeats, since the vectors predict only first-time purchases
-- column base_sample_count: for the base model: twelve passes over the purchases, up to 6 million, times the factor
with repeats as (
    select coalesce(count(*) / sum(days), 1) as first_time_share
    from {{ ref('recent_pairs') }}
)

select
    repeats.first_time_share,
    {{ ranker.effort }} * repeats.first_time_share ** 5 as factor,
    (factor * least(12 * profile.purchases, 6e6))::bigint as base_sample_count
from {{ ref('shop_profile') }} as profile
cross join repeats
