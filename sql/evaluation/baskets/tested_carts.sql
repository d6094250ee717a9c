-- The given article of each tested basket.
-- kind: view
-- codes: given_article
select
    cart,
    article as given_article
from {{ ref('tested_baskets') }}
where is_given
