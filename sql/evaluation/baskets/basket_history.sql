-- The given article of each tested basket, as its history.
-- kind: view
select
    cart as customer,
    given_article as article,
    1 as age
from {{ ref('tested_carts') }}
