-- Whether the parsed input shows signs of an irregular text file, which sampled blocks can miss. One row.
-- column has_anomalies: a row was rejected or has an unreadable price, or an id has padding, a quote or a NUL
with ids as (
    select given_id from {{ ref('log_customers') }}
    union all
    select given_id from {{ ref('log_articles') }}
    union all
    select customer_id as given_id from {{ ref('named_customers') }}
    union all
    select article_id as given_id from {{ ref('listed_articles') }}
)

select
    exists (from {{ ref('rejected_lines') }})
    or exists (
        from {{ ref('deduplicated_lines') }}
        where reason is null and value is not null
    )
    or exists (
        from ids
        where
            given_id is distinct from trimmed(given_id) or contains(given_id, '"') or contains(given_id, chr(0))
            or prefix(given_id, chr(65279))
    ) as has_anomalies,
    'unreadable_time' in (select ledger.reason from {{ ref('ledger') }} as ledger) as has_unreadable_times
