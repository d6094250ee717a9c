-- The catalogue's articles whose name or id is a fee's, and whether each is a fee.
with articles as (
    select
        _id,
        name,
        count(category) over (partition by category) as category_size
    from ({{ rows }})
    where _id is not null
)

select
    _id,
    -- Among many dresses, one that is called Porto or Tax is a dress.
    is_fee(_id, name) and not coalesce(length(name) <= 6 and category_size >= 10, false) as is_fee
from articles
where is_fee(_id, name) or is_fee(_id, null)
order by _id
