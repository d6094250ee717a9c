-- Rows that were left out: unreadable ones that were few enough, fees, and rows that two files share.
-- severity: notice
with fees as (
    select
        format('''{}'' ({:,})', value, count(*)) as label,
        count(*) as lines,
        min(article_id) as article_id
    from {{ ref('deduplicated_lines') }}
    where reason = 'fees'
    group by value
)

select 'Some rows were left out; the table rejected_lines has them all.' || examples as problem
from {{ ref('unreadable_rows') }}
where examples != '' and not too_many and lost_file is null
union all
select
    format(
        'Left out as fees: {}{}. If one is an article, name its id, as in --set "not_fees={}".',
        array_to_string(list(label order by lines desc, label asc)[:12], ', '),
        case when count(*) > 12 then format(' and {} more', count(*) - 12) else '' end,
        coalesce(max_by(article_id, (lines, label)), 'ID')
    ) as problem
from fees
having count(*) > 0
union all
select format('{:,} rows are in more than one file of the log, and count once.', lines) as problem
from {{ ref('ledger') }}
where reason = 'repeated_rows'
