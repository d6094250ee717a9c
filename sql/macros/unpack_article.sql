-- The article code in a result of `pack_sort_key`.
create macro unpack_article(sort_key) as (
    (sort_key::float::double - sort_key) / (abs(sort_key::float::double) + 1e-60) * pow(2, 51)
)::integer
