-- The columns of the catalogue file that `catalogue` parses as numbers, as they were written: for exports.
-- publish: table
select
    codes.article,
    texts.* exclude (_row, _id, _is_malformed)
from ({{ input.catalogue_texts }}) as texts
inner join {{ ref('listed_articles') }} as listing on texts._row = listing.file_row
inner join {{ ref('article_codes') }} as codes on listing.article_id = codes.article_id
