-- The articles nearest to the mean vector of the customer's last purchases.
-- kind: view
select
    customer,
    article,
    score,
    'product2vec' as source
from {{ ref('product2vec_neighbours') }}
