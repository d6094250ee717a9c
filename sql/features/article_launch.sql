-- What is expected of an article that has not sold yet.
-- key: article
-- kind: view
-- column launch_demand: its expected share of all sales, from how similar articles started
-- column days_to_launch: days until it launches
select
    article,
    demand::float as launch_demand,
    days_to_launch::float as days_to_launch
from {{ ref('unsold_demand') }}
