-- A log that has lost many purchases, their customers or its last days since the last build of the same shop is
-- probably a broken export. It is the same shop if it has the same source, or many of the customers or articles of the
-- last lists.
with totals as (
    select
        sum(lines) filter (reason in ('kept', 'guests'))::bigint as purchases,
        sum(lines) filter (reason = 'kept')::bigint as customer_purchases,
        (select span.last_day from {{ ref('log_span') }} as span) as last_day
    from {{ ref('ledger') }}
),

new_days as (
    select
        count(*) as purchases,
        count(customer) as customer_purchases,
        {{ log_before.customer_purchases }} / greatest({{ log_before.purchases }}, 1) as earlier_share
    from {{ ref('purchases') }}
    where day > {{ log_before.last_day }}::date
),

failures as (
    select
        format('the log has {:,} purchases, and had {:,} at the last build', purchases, {{ log_before.purchases }})
            as failure
    from totals
    where purchases < (1 - {{ audits.max_shrink }}) * {{ log_before.purchases }}
    union all
    select
        format(
            '{:,} purchases have a customer in the column ''{}'', and {:,} had at the last build',
            customer_purchases, {{ input.columns.customer }}, {{ log_before.customer_purchases }}
        ) as failure
    from totals
    where
        customer_purchases < (1 - {{ audits.max_shrink }}) * {{ log_before.customer_purchases }}
        and purchases >= (1 - {{ audits.max_shrink }}) * {{ log_before.purchases }}
    union all
    select
        format(
            '{:,} of the {:,} new purchases have a customer in the column ''{}'', against {:.0f}% at the last build',
            customer_purchases, purchases, {{ input.columns.customer }}, 100 * earlier_share
        ) as failure
    from new_days
    where
        earlier_share * purchases >= 20 and customer_purchases < earlier_share * purchases / 5
        and {{ audits.max_shrink }} < 1
    union all
    select
        format('the log ends on {}, and ended on {} at the last build', last_day, {{ log_before.last_day }}::date)
            as failure
    from totals
    where last_day < {{ log_before.last_day }}::date and {{ audits.max_shrink }} < 1
),

previous_firsts as (
    select
        customer_id,
        article_id
    from {{ ref('previous_lists') }}
    where rank = 1 and exists (from failures)
    order by customer_id, article_id
    limit 100000
),

overlap as (
    select
        avg((customer_id in (select codes.customer_id from {{ ref('customer_codes') }} as codes))::integer)
            as customers,
        avg((article_id in (select codes.article_id from {{ ref('article_codes') }} as codes))::integer) as articles
    from previous_firsts
)

select
    failure
    || ', whose files stay published. If that is as it should be, build with --set audits.max_shrink=1.' as problem
from failures
cross join overlap
where
    {{ sample }} = 1
    and ({{ log_before.source == source | list }} or greatest(overlap.customers, overlap.articles) > 0.2)
