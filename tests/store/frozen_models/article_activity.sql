-- Each article's sales, returns and other events.
select
    article,
    (select count(*) from {{ ref('history') }} as history where history.article = rules.article) as sale_count,
    (select count(*) from {{ ref('returns') }} as returns where returns.article = rules.article) as return_count,
    (select count(*) from {{ ref('events') }} as events where events.article = rules.article) as event_count
from {{ ref('article_rules') }} as rules
