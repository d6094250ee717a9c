-- The share of the training periods' purchases that each source proposed, and that only it did.
-- needs: ranker_trees
-- key: source
-- publish: table
-- column recall: the share of all distinct purchases that the source proposed
-- column only_here: the share that no other source proposed
with sources as (
    select unnest({{ models('candidates') | map(attribute='name') | list }}) as source
),

bought as (
    select
        cutoff,
        customer,
        article,
        columns('_rank$')::float
    from {{ ref('labelled_features', over='training_periods') }}
    where bought
),

hits as (
    select
        sources.source,
        count(*) over (partition by cutoff, customer, article) as proposers
    from bought
    unpivot (rank for ranked_by in (columns('_rank$')))
    inner join sources on ranked_by = sources.source || '_rank'
),

counts as (
    select
        source,
        count(hits.proposers) as proposed,
        count(*) filter (hits.proposers = 1) as alone
    from sources
    left join hits using (source)
    group by source
    union all
    select
        'all sources' as source,
        count(*) as proposed,
        0 as alone
    from bought
)

select
    source,
    proposed / purchases as recall,
    alone / purchases as only_here
from counts
cross join (select greatest(count(*), 1) as purchases from {{ ref('training_truth', over='training_periods') }})
order by recall desc, source asc
