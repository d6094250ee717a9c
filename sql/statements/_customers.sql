-- Which customers an export or an audience holds.

-- name: matching_customers
-- A customer whom the customers file lacks does not meet a condition on its columns. Of two equal names the first wins.
select customer.customer
from (
    select
        customer,
        codes.customer_id,
        {% if reads_details %}
        details.* exclude (customer),
        {% endif %}
        activity.* exclude (customer)
    from {{ ref('customer_codes') }} as codes
    inner join {{ ref('customer_activity') }} as activity using (customer)
    left join {{ ref('customer_details') }} as details using (customer)
    where details.customer is not null or not {{ reads_details }}
) as customer
where {{ condition }}

-- name: selected_customers
select *
from {{ ref('export_customers') }}
{% if matching %}
semi join ({{ matching }}) as matching using (customer)
{% endif %}

-- name: shadow_customers
-- DuckDB resolves a name in a stored view to a temporary table first, so every export model now reads this one.
create temp table export_customers as
select * from ({{ selected }})
union all by name
select -1 as customer where {{ cold_start }}
order by customer

-- name: audience
with chosen as (
    select
        customer_id,
        scores.score
    from audience({{ article_ids }}) as scores
    semi join ({{ selected }}) as selected using (customer_id)
    order by scores.score desc, customer_id asc
    limit {{ customer_count }}
)

select
    row_number() over (order by score desc, customer_id asc) as rank,
    customer_id,
    score,
    is_held_out(customer_id, {{ holdout }}, {{ holdout_seed }}) as is_holdout
from chosen
order by rank

-- name: code_count
select count(*) from {{ ref('customer_codes') }}

-- name: id_with_space
select min(article_id)
from {{ ref('article_codes') }}
semi join {{ ref('recommendations') }} using (article)
where regexp_matches(article_id, '\s')
