-- Purchases per day, week and month, without outlying early dates, which would compress the chart's time axis.
select *
from purchases_over_time
where first_day >= date_trunc(unit, (select log_span.first_day from log_span))
order by unit, first_day
