-- What the catalogue file says of each article in it.
-- key: article
select
    codes.article,
    described.* exclude (_row, _id, _is_malformed)
from {{ ref('raw_catalogue') }} as described
inner join {{ ref('listed_articles') }} as listing on described._row = listing.file_row
inner join {{ ref('article_codes') }} as codes on listing.article_id = codes.article_id
