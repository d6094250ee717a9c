-- The shop's articles for some ids, though these may have lost their leading zeros: from find_articles(['108775015']).
-- arguments: given_ids
select
    requested.given_id,
    codes.article,
    codes.article_id
from (select distinct unnest(given_ids::varchar[]) as given_id) as requested
left join {{ ref('article_codes') }} as exact on requested.given_id = exact.article_id
left join {{ ref('article_numbers') }} as numbers on as_number(requested.given_id) = numbers.number
inner join {{ ref('article_codes') }} as codes on coalesce(exact.article, numbers.article) = codes.article
