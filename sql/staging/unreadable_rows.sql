-- How many rows cannot be read, whether that is more than `max_unreadable` allows, and the first of each kind. One row.
-- column lost_file: what to say of a file of which most rows cannot be read
with advice (reason, fault, remedy) as (
    values
        (
            'unreadable_time',
            'no valid time',
            'Write times as 2024-03-01 13:30:00, or check --column time and date_order.'
        ),
        ('missing_time', 'no time', 'Fill it in, or name another column with --column time=NAME.'),
        ('missing_article', 'no article', 'Fill it in, or name another column with --column article=NAME.'),
        ('unreadable_quantity', 'a quantity that is no number', 'Correct it, or use --column quantity=NAME.'),
        ('missing_order', 'an order that ' || {{ input.about_orders }} || ' lacks', 'Export both for the same days.'),
        ('malformed_rows', 'fields that do not fit the header', 'Put quotes around values that hold the separator.'),
        ('notes', 'neither a time nor an article', 'Remove what is no purchase.')
),

counts as (
    select
        sum(lines)::bigint as lines_read,
        sum(lines) filter (reason in ('kept', 'guests')) as purchases,
        sum(lines) filter (reason = 'kept') as kept,
        sum(case
            -- Titles and footers are no fault, nor are some lines for postage or fees.
            when reason = 'notes' then greatest(lines - 5 * {{ input.log_files | length }}, 0)
            when reason = 'missing_article' and lines < (select sum(lines) / 10 from {{ ref('ledger') }}) then 0
            when reason in (select advice.reason from advice) then lines
            else 0
        end)::bigint as unreadable
    from {{ ref('ledger') }}
),

-- One bad file among many is a small share of the log, and may be all of its last week.
lost_files as (
    select
        format(
            '{:,} of the {:,} rows of {} cannot be read. Line {} has {}: ''{}''. {} Or remove the file.',
            count(*), files.lines, files.path, min(line), min_by(fault, line),
            min_by(coalesce(value, ''), line), min_by(remedy, line)
        ) as problem
    from {{ ref('rejected_lines') }} as rejected
    inner join advice using (reason)
    inner join {{ ref('log_files') }} as files on rejected.file = files.path
    where {{ input.log_files | length > 1 }}
    group by files.path, files.lines
    having count(*) - least(count(*) filter (reason = 'notes'), 5) > files.lines * greatest(0.5, {{ max_unreadable }})
),

first_examples as (
    select
        reason,
        count(*) as lines,
        min({ 'file': file, 'line': line, 'value': coalesce(value, '') }) as example
    from {{ ref('rejected_lines') }}
    group by reason
),

examples as (
    select
        string_agg(format(
            '{}  {:,} with {}, first in {}, line {}: ''{}''. {}',
            chr(10), lines, fault, example.file, example.line, example.value, remedy
        ), '' order by lines desc, reason asc) as examples
    from first_examples
    inner join advice using (reason)
)

select
    counts.*,
    unreadable > greatest(lines_read * {{ max_unreadable }}, sign({{ max_unreadable }}))
    or (purchases = 0 and unreadable > 0) as too_many,
    coalesce(examples.examples, '') as examples,
    (select min(lost_files.problem) from lost_files) as lost_file
from counts
cross join examples
