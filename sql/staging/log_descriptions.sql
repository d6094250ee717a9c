-- What the log says of each article: its last description on each day, by customers' purchases and by guests' apart.
select
    codes.article,
    lines.time::date as day,
    lines.customer_hash is null as is_guest,
    arg_max(lines.description, (lines.description.name is not null, lines.time, lines.line)) as description
from {{ ref('deduplicated_lines') }} as lines
inner join {{ ref('log_articles') }} as log_articles on lines.article_id = log_articles.given_id
inner join {{ ref('article_codes') }} as codes on log_articles.article_id = codes.article_id
where lines.reason is null and {{ input.described | length > 0 }}
group by all
