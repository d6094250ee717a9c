-- Says when the ranker had too little to learn from.
-- needs: ranker_trees
-- severity: notice
select
    format(
        'There is too little history to train the ranker ({:,} purchases among its candidates; it needs {:,}), '
        || 'so the lists are those of the recipe own_purchases.',
        hits, {{ ranker.min_hits }}
    ) as problem
from {{ ref('ranker_trees') }}
where model is null
