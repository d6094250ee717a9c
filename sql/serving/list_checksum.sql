-- A checksum of every customer's ranked articles, by id. One row. A rollback skips builds with the same checksum.
with customer_hashes as (
    select
        customer,
        hash(customer_id) as customer_hash
    from {{ ref('customer_codes') }}
),

article_hashes as (
    select
        article,
        hash(article_id) as article_hash
    from {{ ref('article_codes') }}
)

-- The outer hash mixes the three values, which hash() with several arguments only combines by xor.
select
    coalesce(sum(hash(hash(customer_hashes.customer_hash, lists.rank, article_hashes.article_hash))), 0)::varchar
        as checksum
from {{ ref('recommendations') }} as lists
left join customer_hashes using (customer)
inner join article_hashes using (article)
