-- A basket as the history of an unknown customer who bought it yesterday, in that order. It takes codes.
-- arguments: given_articles
select
    -1 as customer,
    unnest(basket) as article,
    generate_subscripts(basket, 1)::bigint as line,
    1 as age,
    {{ cutoff }} - 1 as day,
    day::timestamp as time,
    1::float as quantity
from (select given_articles::integer[] as basket)
