-- Says when a promotion has fewer eligible articles than slots.
-- severity: notice
with promotions as (
    select
        unnest({{ rules.promote | map(attribute='name') | list }}::varchar[]) as name,
        unnest({{ rules.promote | map(attribute='count') | list }}::integer[]) as slots,
        unnest(range(1, {{ rules.promote | length }} + 1)) as pool
)

select
    format(
        'rules.promote.{} asks for {} slots, and {} eligible articles meet its condition.', name, slots, count(article)
    ) as problem
from promotions
left join {{ ref('promoted_articles') }} using (pool)
group by pool, name, slots
having count(article) < slots
order by pool
