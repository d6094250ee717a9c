-- The share of the articles bought in the period that were recommended to any of its buyers. One row.
select count(listed.article) / nullif(count(*), 0) as item_coverage
from (select distinct article from {{ ref(tested.truth) }}) as bought
left join (select distinct article from {{ ref(tested.lists) }}) as listed on bought.article = listed.article
