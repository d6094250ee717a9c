-- Each article id as the log writes it, with the id that hmrec uses and its first rows. An id that the catalogue has
-- only as the same number is written as it is there, and a name in place of a blank id takes its article's id.
with by_kind as (
    select
        article_id,
        reason is null as is_purchase,
        first_row(time, line) as earliest,
        count(*) as lines
    from {{ ref('deduplicated_lines') }}
    where reason is null or (reason = 'other_events' and article_id is not null and time is not null)
    group by article_id, is_purchase
),

first_rows as (
    select
        by_kind.article_id as given_id,
        without_apostrophe(coalesce(min(named.article_id), by_kind.article_id)) as plain_id,
        min(earliest) filter (is_purchase) as first_purchase,
        min(earliest) filter (not is_purchase) as first_event,
        coalesce(min(lines) filter (is_purchase), 0) as purchases
    from by_kind
    left join {{ ref('article_ids_by_name') }} as named on by_kind.article_id = named.name
    group by by_kind.article_id
),

numbers as (
    select
        as_number(article_id) as number,
        min(article_id) as article_id
    from {{ ref('listed_articles') }}
    group by number
    having count(*) = 1
)

select
    first_rows.* exclude (plain_id),
    coalesce(exact.article_id, numbers.article_id, with_lost_zero(first_rows.plain_id, {{ input.kaggle }}))
        as article_id
from first_rows
left join {{ ref('listed_articles') }} as exact on first_rows.plain_id = exact.article_id
left join numbers on as_number(first_rows.plain_id) = numbers.number
