-- Each article that is sold or listed in the catalogue, and the rule that removes it, if any.
-- reads: past
-- key: article
-- cache: content
-- column removed_by: the setting that keeps the article out of every list
with allowed as (
    from {{ ref('rule_articles') }}
    where setting = 'rules.allow' and article is not null
),

denied as (
    from {{ ref('rule_articles') }}
    where setting = 'rules.deny'
)

select
    article,
    article_id,
    case
        when {{ rules.allow }} is not null and article not in (select allowed.article from allowed) then 'rules.allow'
        when article in (select denied.article from denied) then 'rules.deny'
        when article in (from {{ ref('inactive_articles') }}) then 'the catalogue''s status'
        when launch >= {{ cutoff }} + {{ horizon }} then 'its launch date'
        when {{ rules.where }} is not true then 'rules.where'
        {% if rules.customer_columns %}
        when article in (  -- No customer's columns meet the condition.
            select conditions.article from {{ ref('condition_classes') }} as conditions
            where len(conditions.pools) = 0
        ) then 'rules.where'
        {% endif %}
    end as removed_by
from {{ ref('rule_columns') }}
