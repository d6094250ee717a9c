-- Recommendations from a file with a row for each slot. A row that is invalid has an `error`.
with input_rows as (
    select
        *,
        coalesce(trim(_overflow) <> '', false) as is_malformed,
        coalesce(_line, {{ header_lines }} + row_number() over ()) as line,
        {{ direction }} * parse_number(order_text, '.') as sort_key
    from ({{ rows }})
)

select
    customer_id,
    row_number() over (partition by customer_id order by sort_key, line)::integer as rank,
    articles as article_id,
    holdout,
    case
        when is_malformed then format('line {} does not fit the header. Correct it.', line)
        when articles is not null and (sort_key is null or isnan(sort_key))
            then
                format(
                    'line {}, column ''{}'': ''{}'' is not a number. Correct it.',
                    line, {{ order_column or '' }}, coalesce(order_text, '')
                )
    end as error
from input_rows
where (customer_id is not null and (articles is not null or not {{ needs_articles }})) or is_malformed
