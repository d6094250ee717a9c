-- A catalogue or customers file that matches little of the log, or has rows that do not fit its header.
-- severity: notice
with malformed as (
    select
        {{ input.about_catalogue.file }} as file,
        article_id as id
    from {{ ref('listed_articles') }}
    where is_malformed
    union all
    select
        {{ input.about_customers.file }} as file,
        customer_id as id
    from {{ ref('named_customers') }}
    where is_malformed
)

select
    format(
        'The catalogue {} matches only {:.0f}% of the purchases: it lacks ''{}'', for one. '
        || 'Check that its column ''{}'' has the log''s ids.',
        {{ input.about_catalogue.file }}::varchar,
        floor(100 * sum(if(listing.article_id is null, 0, purchases)) / sum(purchases)),
        (
            select min(bought.article_id)
            from {{ ref('log_articles') }} as bought
            anti join {{ ref('listed_articles') }} using (article_id)
        ),
        {{ input.about_catalogue.key }}
    ) as problem
from {{ ref('log_articles') }}
left join {{ ref('listed_articles') }} as listing using (article_id)
where {{ input.about_catalogue.file }} is not null
having sum(if(listing.article_id is null, 0, purchases)) < 0.8 * sum(purchases)
union all
select
    format(
        'The customers file {} matches only {:,} of the {:,} buyers. Check that its column ''{}'' has the log''s ids.',
        {{ input.about_customers.file }}::varchar, count(*) filter (named), count(*), {{ input.about_customers.key }}
    ) as problem
from {{ ref('customer_codes') }}
where first_day is not null and {{ input.about_customers.file }} is not null
having avg(named::integer) < 0.1
union all
select
    format(
        '{:,} rows of {} have more fields than its header, such as that of ''{}''. '
        || 'Put quotes around values that hold the separator.',
        count(*), file::varchar, min(id)
    ) as problem
from malformed
group by file
