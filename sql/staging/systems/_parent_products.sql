-- A table of variants with the columns of each variant's product. In both, `_parent` is the product's id.
with variants as (
    select
        * exclude (_file, _line, _overflow),
        row_number() over () as _position
    from ({{ variants }})
),

products as (
    select * exclude (_file, _line, _overflow) replace (coalesce(as_number(_parent), _parent) as _parent)
    from (
        select
            *,
            row_number() over () as _position
        from ({{ products }})
    )
    qualify _position = min(_position) over (partition by coalesce(as_number(_parent), _parent))
)

select
    variants.* exclude (_parent, _position),
    products.* exclude (_parent, _position)
from variants
left join products on coalesce(as_number(variants._parent), variants._parent) = products._parent
order by variants._position
