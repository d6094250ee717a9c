-- The highest margins.
-- key: article
-- places: 6
select article, margin as score from {{ ref('catalogue') }}
