-- Each article's factor from rules.boost. It is 1 where the expression is null, and kept between 1e-9 and 1e12.
-- key: article
select
    article,
    least(greatest(coalesce(nullif({{ rules.boost }}::double, 'nan'), 1), 1e-9), 1e12) as factor
from {{ ref('rule_columns') }}
