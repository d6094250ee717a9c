-- Everybody's list.
-- kind: view
-- publish: table
-- column rank: the slot in the list, from 1
-- column score: the recipe's score; for a refilled slot, minus the article's position among the best sellers
-- column source: what proposed the article
select *
from {{ ref('ranked_lists', over='everybody') }}
