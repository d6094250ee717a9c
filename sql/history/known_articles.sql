-- The articles that the shop has at the cut-off: those seen in the log by then, and those in the catalogue file.
-- Of the latter, a training period has only those that are launching.
-- reads: past
-- key: article
-- cache: content
select
    article,
    codes.article_id
from {{ ref('article_codes') }} as codes
inner join {{ ref('catalogue') }} as catalogue using (article)
where
    codes.first_day < {{ cutoff }}
    or (codes.first_seen < {{ cutoff }} and {{ 'events' in used }})
    or (catalogue.listed and (not {{ training }} or catalogue.launch - {{ cutoff }} between -14 and {{ horizon }} - 1))
