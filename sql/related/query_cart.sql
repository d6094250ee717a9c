-- The one cart that a macro was given, as an id or a list of ids.
-- arguments:
-- codes: given_article
with cart_ids as (
    select unnest(if(json_type(ids) = 'ARRAY', ids, json_array(ids))::varchar[]) as id
    from (select to_json(given_ids) as ids) as argument
)

select distinct
    0 as cart,
    coalesce(exact.article, numbers.article) as given_article
from cart_ids
left join {{ ref('article_codes') }} as exact on cart_ids.id = exact.article_id
left join {{ ref('article_numbers') }} as numbers on as_number(cart_ids.id) = numbers.number
where given_article is not null
