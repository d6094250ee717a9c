-- The buyers' lists in the file that `hmrec score` was given. An article that the shop does not know is null.
select
    customer,
    rank,
    article,
    'file' as source
from {{ ref('coded_lists') }}
semi join {{ ref('buyers') }} using (customer)
where rank <= {{ k }}
