-- The articles of each basket among the last two million sales.
-- reads: past
-- publish: table
-- cache: content
-- column basket: a hash that the articles of one basket share
-- column size: how many different articles the basket has
-- column weight: what the basket counts for, in millionths: less if it is large or old
with members as (
    select distinct
        basket,
        customer,
        article,
        ({{ cutoff }} - day)::integer as age
    from {{ ref('basket_lines') }}
    where
        day < {{ cutoff }}
        and day >= (
            select min(daily.day) from {{ ref('daily_purchases') }} as daily
            where daily.later < 2000000
        )
)

select
    * exclude (age),
    count(*) over (partition by basket)::integer as size,
    ceil(1e6 / pow(size, 0.75) / (1 + age / 30))::integer as weight
from members
