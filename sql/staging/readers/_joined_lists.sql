-- Recommendations from a file with a row for each customer. A row that is invalid has an `error`.
with input_rows as (
    select
        *,
        coalesce(trim(_overflow) <> '', false) as is_malformed,
        coalesce(_line, {{ header_lines }} + row_number() over ()) as line,
        list_filter(
            {% if has_slots %}slots{% else %}list_ids(articles){% endif %}, lambda id: id is not null
        ) as article_ids
    from ({{ rows }})
),

lists as (
    select
        customer_id,
        holdout,
        case
            when is_malformed then format('line {} does not fit the header. Correct it.', line)
            when line > min(line) over (partition by customer_id)
                then format('line {} has a second list for the customer ''{}''. Keep one of them.', line, customer_id)
        end as error,
        case
            when len(article_ids) > 0 then article_ids
            when is_malformed or not {{ needs_articles }} then [null]
        end as ids
    from input_rows
    where customer_id is not null or is_malformed
)

select
    customer_id,
    generate_subscripts(ids, 1)::integer as rank,
    unnest(ids) as article_id,
    holdout,
    error
from lists
