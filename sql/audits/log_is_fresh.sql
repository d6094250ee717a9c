-- Under audits.max_age_days, a log that has stopped growing fails the build.
with clock as (
    select {{ today if audits.max_age_days is not none else none }}::date as today
)

select
    format(
        'the log ends on {}, {:,} days ago, and audits.max_age_days allows {}. Check that its export still runs.',
        span.last_day, clock.today - span.last_day, {{ audits.max_age_days }}::integer
    ) as problem
from {{ ref('log_span') }} as span
cross join clock
where clock.today - span.last_day > {{ audits.max_age_days }}
