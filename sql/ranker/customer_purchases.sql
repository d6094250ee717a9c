-- The ranked customers' purchases within `ranking_window`, with their articles' attributes. Weights and amounts are
-- integers, so that their sums do not depend on the order of the rows.
-- column in_main_channel: 1 if it was made in the main channel
-- column weight: 1 / sqrt(age), in millionths
-- column spend: what the customer paid, in 65,536ths
select
    history.*,
    articles.* exclude (article, purchases),
    (history.channel = (select main.channel from {{ ref('main_channel') }} as main))::integer as in_main_channel,
    (1e6::float / sqrt(history.age))::integer as weight,
    round(history.price::double * history.quantity * 65536) as spend
from {{ ref('customer_history') }} as history
semi join {{ ref('customer_breadth') }} using (customer)
left join {{ ref('article_attributes') }} as articles using (article)
where history.time >= (select ranking.first_time from {{ ref('ranking_window') }} as ranking)
