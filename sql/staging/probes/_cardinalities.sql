-- The number of distinct values of each combination of columns, in the rows that have no null.
select
    [
        {% for names in combinations %}
        count(distinct row({{ names | columns }})),
        {% endfor %}
    ] as distinct_counts
from ({{ rows }})
where columns(* exclude (_line, _overflow)) is not null
