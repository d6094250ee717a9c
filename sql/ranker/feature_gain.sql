-- Each feature's share of what the trees gained by splitting.
-- needs: ranker_trees
-- key: feature
-- publish: table
select
    unnest(features) as feature,
    unnest(gains) / nullif(list_sum(gains), 0) as gain
from {{ ref('ranker_trees') }}
order by gain desc, feature asc
