-- How the ids of `source` match those of `target`. Both have the columns _file, id, customer and time.
with source_ids as (
    select
        coalesce(as_number(without_apostrophe(source_rows.id)), folded_id(source_rows.id)) as id,
        count(*) as row_count,
        coalesce(as_number(min(customer)), folded_id(min(customer))) as customer,
        min(time)[:10] as day
    from ({{ source }}) as source_rows
    where source_rows.id is not null
    group by source_rows.id
),

target_rows as (
    select * replace (coalesce(as_number(without_apostrophe(id)), folded_id(id)) as id)
    from ({{ target }})
),

matched_keys as (
    select
        id,
        count(*) as row_count,
        coalesce(as_number(min(customer)), folded_id(min(customer))) as customer,
        min(time)[:10] as day,
        -- An order that was exported twice is no conflict, even if the files write its time differently.
        count(distinct folded_id(customer)) > 1 or count(distinct time) > count(distinct _file) as is_conflict
    from target_rows
    semi join source_ids using (id)
    group by id
)

select
    coalesce(avg((keys.id is not null)::integer), 0) as coverage,
    coalesce(avg(ids.row_count), 0) as rows_per_id,
    coalesce(avg(keys.row_count), 0) as rows_per_key,
    coalesce(avg(keys.is_conflict::integer), 0) as conflict_share,
    coalesce(avg((ids.customer != keys.customer)::integer), 0) as customer_mismatch_share,
    coalesce(avg((ids.customer = keys.customer or ids.day = keys.day)::integer), 0) as agreement_share,
    coalesce(avg(regexp_full_match(ids.id, '\d{1,5}')::integer) > 0.5, false) as has_small_integers
from source_ids as ids
left join matched_keys as keys on ids.id = keys.id
