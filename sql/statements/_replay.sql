-- Running a build's per-customer nodes again, and reading their rows.

-- name: members
from everybody where customer in ({{ customers | map('literal') | join(', ') | sql }})

-- name: basket_member
select * replace (purchases + {{ article_count }} as purchases) from everybody where customer = {{ customer }}

-- name: stored_rows
from hmrec.coded.{{ name | identifier }} semi join customers using (customer)

-- name: basket_history
-- The history of one customer, followed by a basket that they bought at the end of the day before the cut-off.
-- It stands in for `history` when a basket's list is computed. An unknown customer has no earlier purchases.
with earlier_purchases as (
    from hmrec.coded.history
    where customer = {{ customer }}
)

select * from earlier_purchases
union all by name
select
    * replace (
        {{ customer }} as customer,
        line + (select coalesce(max(earlier_purchases.line), 0) from earlier_purchases) as line,
        greatest(time, (select max(earlier_purchases.time) from earlier_purchases)) as time
    )
from basket_purchases({{ articles }})

-- name: basket_list
select rank, article_id, name, score, source from article_status where rank is not null order by rank

-- name: article_status
-- The row of `article`, or if that is none, those of the list.
from article_status where if({{ article }} is null, rank is not null, article = {{ article }}) order by rank

-- name: article_rows
from {{ name | identifier }} where article in {{ articles }}::integer[]

-- name: has_trees
select count(model) > 0 from ranker_trees

-- name: feature_effects
select * exclude (customer) from ranker_effects order by abs(effect) desc
