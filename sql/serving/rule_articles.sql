-- The ids in the files of rules.allow and rules.deny, with their articles where the shop has them.
-- column setting: rules.allow or rules.deny
-- column given_id: the id as the file writes it
with listed_ids as (
    select
        'rules.allow' as setting,
        unnest({{ rule_ids.allow }}::json::varchar[]) as given_id
    union all
    select
        'rules.deny' as setting,
        unnest({{ rule_ids.deny }}::json::varchar[]) as given_id
)

select
    listed_ids.*,
    coalesce(exact.article, numbers.article) as article
from listed_ids
left join {{ ref('article_codes') }} as exact on without_apostrophe(listed_ids.given_id) = exact.article_id
left join {{ ref('article_numbers') }} as numbers on as_number(without_apostrophe(listed_ids.given_id)) = numbers.number
