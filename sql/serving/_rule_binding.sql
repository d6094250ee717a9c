-- The columns that a rule's expression may name. Binding this query checks `predicate` before the log is read.
select article
from (
    select
        '' as article_id,
        0 as article,
        *,
        {% if 'price' in roles %}
        0.0 as price,
        {% endif %}
        0 as days_on_sale
    from ({{ input.catalogue }})
)
{% if customer_columns %}
cross join (
    select struct_pack({{ customer_columns | columns }}) as customer
    from (select * replace (0.0 as age) from ({{ input.customers }}))
)
{% endif %}
where {{ predicate }}
