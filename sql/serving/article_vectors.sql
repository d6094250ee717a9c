-- The recipe's vector for each article that has one.
-- needs: vectors
-- kind: view
-- publish: view
select
    article,
    vector
from {{ ref(vectors) }}
