-- Ids of the log that take the spelling of the catalogue or the customers file.
-- severity: notice
with ids as (
    select
        'article' as role,
        {{ "the catalogue's" if input.about_catalogue.file else "H&M's" }} as authority,
        given_id,
        article_id as id
    from {{ ref('log_articles') }}
    union all
    select
        'customer' as role,
        'the customers file''s' as authority,
        given_id,
        customer_id as id
    from {{ ref('log_customers') }}
)

select
    format(
        '{:,} {} ids of the log match only as numbers, as when a leading zero is lost. '
        || 'They take {} spelling: {} is {}.',
        count(*), role, authority, min(given_id), min_by(id, given_id)
    ) as problem
from ids
where given_id != id and as_number(without_apostrophe(given_id)) is not null
group by role, authority
