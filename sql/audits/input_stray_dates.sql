-- Dates far from all others.
-- severity: notice
select
    format(
        'Stray dates far from all others are on {:,} of the purchases: {}. They do not set the default cut-off. '
        || 'If they are right, name the cut-off with --cutoff.',
        sum(lines)::bigint, array_to_string(list(day order by day desc)[:5], ', ')
    ) as problem
from {{ ref('log_days') }}
where stray
having count(*) > 0
