-- No customer or article id was rounded as a floating-point number, which merges different ids.
with ids as (
    select
        'article' as role,
        {{ input.columns.article }} as column_name,
        given_id,
        {{ input.exact_up_to.article }}::double as max_exact_id
    from {{ ref('log_articles') }}
    union all
    select
        'customer' as role,
        {{ input.columns.customer }} as column_name,
        given_id,
        {{ input.exact_up_to.customer }}::double as max_exact_id
    from {{ ref('log_customers') }}
)

select
    format(
        '{:,} {} ids in the column ''{}'' look like {}. They were rounded as floating-point numbers, as a spreadsheet '
        || 'does with long numbers, so different {}s have merged. Export the log again with that column as text, '
        || 'and do not save it in a spreadsheet.',
        count(*), role, column_name, min(given_id), role
    ) as problem
from ids
where
    (contains(given_id, '+') and regexp_full_match(given_id, '\d([.,]\d+)?[Ee]\+\d\d'))
    or (suffix(given_id, '.0') and try_cast(given_id as double) >= 2 ^ 53)
    or (max_exact_id is not null and try_cast(given_id as double) >= max_exact_id)
group by role, column_name
