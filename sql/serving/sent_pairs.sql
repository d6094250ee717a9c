-- Each customer's articles in the exports of rules.exclude_sent. A control group's lists count too: otherwise a
-- standing control group would keep better lists than the mailed customers, and bias the measured lift.
-- reads: past
-- cache: content
select
    coalesce(exact_customers.customer, numbered_customers.customer) as customer,
    coalesce(exact_articles.article, numbered_articles.article) as article
from ({{ rules.sent }}) as sent
left join {{ ref('customer_codes') }} as exact_customers using (customer_id)
left join {{ ref('customer_numbers') }} as numbered_customers on as_number(sent.customer_id) = numbered_customers.number
left join {{ ref('article_codes') }} as exact_articles using (article_id)
left join {{ ref('article_numbers') }} as numbered_articles on as_number(sent.article_id) = numbered_articles.number
where coalesce(exact_articles.article, numbered_articles.article) is not null
