-- The articles of the catalogue file, fees aside. Of repeated rows the first counts.
-- column file_row: the position of that row in the file
select
    with_lost_zero(without_apostrophe(_id), {{ input.kaggle }}) as article_id,
    min(_row) as file_row,
    bool_or(_is_malformed) as is_malformed
from {{ ref('raw_catalogue') }}
where not is_note(_id, {{ input.about_catalogue.key }}) and not is_among(ltrim(_id, '0'), {{ input.fees }})
group by all
