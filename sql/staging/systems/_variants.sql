-- A catalogue with a row for each variant, in which some columns stand only on a product's first row.
select
    * replace (
        {% for column in columns %}
        coalesce({{ column | identifier }}, first({{ column | identifier }}) over variants) as {{ column | identifier }},
        {% endfor %}
        without_apostrophe(_id) as _id
    )
from ({{ rows }})
window variants as (partition by coalesce(product, 'row ' || _row) order by _row)
