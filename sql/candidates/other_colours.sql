-- Other colours and sizes of the customer's products, by their interest and by how these sell now.
-- key: customer, article
-- needs: product
-- places: 12
-- kind: view
with best as (
    select *
    from {{ ref('active_articles') }}
    qualify row_number() over (partition by product order by demand desc, article asc) <= 6
)

select
    customer,
    best.article,
    products.product_interest * sqrt(best.demand) as score
from {{ ref('customer_product') }} as products
inner join best using (product)
