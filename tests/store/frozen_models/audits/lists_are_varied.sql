select 'fewer than 5 different articles are recommended.' as problem
from {{ ref('recommendations') }}
having count(distinct article) < 5
