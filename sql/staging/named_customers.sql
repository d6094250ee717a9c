-- The customers of the customers file and of Kaggle's sample submission. Of repeated rows the first counts.
-- column file_row: the position of that row in the customers file
with named as (
    select
        _id,
        _row,
        _is_malformed
    from {{ ref('raw_customers') }}
    where not is_note(_id, {{ input.about_customers.key }})
    union all by name
    select _id
    from ({{ input.submission }})
)

select
    folded_id(_id) as customer_id,
    min(_row) as file_row,
    bool_or(_is_malformed) as is_malformed
from named
where not list_contains({{ input.guest_words }}, _id) and is_sampled(_id, {{ sample }})
group by customer_id
