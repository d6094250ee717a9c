-- The articles that lists are asked for: those of a macro's cart, of an export or of a backtest.
select *
from {{ ref('described_articles') }}
where article in (select carts.given_article from {{ ref(related.carts) }} as carts)
