-- The rows of an export model, for a range of customers and with the columns of --with.

-- name: model
select * from {{ ref(model) }}

-- name: coded_model
-- For a model that lacks the customer's code.
select
    codes.customer,
    exported.*
from {{ ref(model) }} as exported
inner join {{ ref('customer_codes') }} as codes using (customer_id)

-- name: plain_range
select * exclude (customer)
from ({{ rows }})
where customer between {{ first }} and {{ last }}

-- name: extended_slot_range
-- For a model with a row for each slot.
select {{ columns }}
from ({{ rows }}) as exported
inner join customer_values using (customer)
left join article_values using (article_id)
{{ reasons_join }}
where customer between {{ first }} and {{ last }}
order by customer {{ (', exported.rank' if has_rank else '') | sql }}

-- name: reasons_join
left join {{ ref('export_reasons') }} as reasons using (customer, article_id)

-- name: extended_range
with slot_values as (
    select
        customer,
        map_from_entries(list((article_id, struct_pack({{ slot_fields }})))) as by_article
    from {{ ref('export_slots') }}
    inner join article_values using (article_id)
    {{ reasons_join }}
    where customer between {{ first }} and {{ last }} and {{ has_slot_values }}
    group by customer
)

select {{ columns }}
from ({{ rows }}) as exported
inner join customer_values using (customer)
left join slot_values using (customer)
where customer between {{ first }} and {{ last }}
order by customer {{ (', exported.rank' if has_rank else '') | sql }}

-- name: article_values
create temp table article_values as
select codes.article_id, {{ columns }}
from {{ ref('article_codes') }} as codes
{{ joins }}

-- name: customer_values
create temp table customer_values as
select customer, {{ columns }}
from export_customers as codes
{{ joins }}
order by customer

-- name: join
left join {{ ref(model) }} as {{ model | identifier }} using ({{ key | identifier }})

-- name: holdout_value
codes.customer_id is not null and is_held_out(codes.customer_id, {{ holdout }}, {{ holdout_seed }})

-- name: slot_value
slot_values.by_article[exported.{{ column | identifier }}].{{ name | identifier }}

-- name: nested_values
list_transform(exported.recommendations, lambda slot: struct_concat(slot, slot_values.by_article[slot.article_id]))

-- name: joined_values
array_to_string(
    list_transform(
        string_split(exported.prediction, ' '),
        lambda id: coalesce(slot_values.by_article[id].{{ name | identifier }}::varchar, '')
    ),
    ' '
)

-- name: is_parsed_exactly
-- Whether every value of a column is a plain number that parsing has kept.
select
    count(*) = count(*) filter (
        regexp_full_match(texts.{{ column | identifier }}, '-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?')
        and try_cast(texts.{{ column | identifier }} as double) = try_cast(parsed.{{ column | identifier }} as double)
    )
from {{ ref(texts) }} as texts
inner join {{ ref(parsed) }} as parsed using ({{ key | identifier }})
where texts.{{ column | identifier }} is not null
