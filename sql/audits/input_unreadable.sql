-- The log has purchases by customers, one article a row, and no more unreadable rows than `max_unreadable` allows.
select
    case
        when lines_read = 0 then {{ input.log_files[0].path }} || ' has a header but no rows. Export it again.'
        when lost_file is not null then lost_file
        when too_many
            then
                format(
                    '{:,} of the log''s {:,} rows cannot be read, more than the {:g}% that max_unreadable allows.{}{}'
                    || 'To leave such rows out instead, raise the share, as in --set max_unreadable={:g}.',
                    unreadable, lines_read, {{ max_unreadable * 100.0 }}::double,
                    examples, chr(10), ceil(100 * unreadable / lines_read) / 100
                )
        when purchases > 0
            then
                format(
                    '{}: no purchase has a customer, because the column ''{}'' is empty or names a guest in every row. '
                    || 'Export the customers'' ids too, or name another column with --column customer=NAME.',
                    {{ input.about_orders or input.log_files[0].path }}, {{ input.columns.customer }}
                )
        else format(
            'The log has no purchases. Its rows are: {}.{}',
            (
                select string_agg(format('{:,} {}', ledger.lines, ledger.reason), ', ' order by ledger.reason)
                from {{ ref('ledger') }} as ledger
                where ledger.lines > 0
            ),
            {{ ' Take a larger --sample.' if sample < 1 else ' Check the columns that were used.' }}
        )
    end as problem
from {{ ref('unreadable_rows') }}
where too_many or lost_file is not null or purchases = 0 or (kept = 0 and {{ sample == 1 }})
union all
select
    format(
        '{}: the column ''{}'' has several articles in a cell, as in ''{}''. Export one row for each article.',
        {{ input.log_files[0].path }}, {{ input.columns.article }}, left(min(given_id), 200)
    ) as problem
from {{ ref('multi_article_ids') }}
cross join (select count(*) as id_count from {{ ref('log_articles') }})
group by is_certain, id_count
-- A few names such as 'Coffee + Cake' are bundles.
having count(*) > if(is_certain, greatest(1, id_count * {{ max_unreadable }}), greatest(4, id_count / 4))
