-- Every row of the log's files, in their order, with the reason why it is no purchase.
-- kind: view
-- column reason: null for a purchase
-- column value: what could not be read; the name of another event or a fee; 'refunded' for a line that itself was
with classified as (
    select
        *,
        coalesce(time_text, time_value::varchar) as raw_time,
        case
            when overflow is not null then 'malformed_rows'
            when is_header then 'repeated_headers'
            when skipped != 'fees' then skipped
            when is_among(event, {{ input.events['return'] }}) then 'returns'
            when event != '' and not is_among(event, {{ input.events.purchase }}) then 'other_events'
            when withdrawn != 'returns' then withdrawn
            when time is null or time not between timestamp '1000-01-01' and timestamp '9999-01-01'
                then
                    case
                        when concat(raw_time, customer_id, article_id, quantity_text, price_text, order_id) = ''
                            then 'empty_rows'
                        when article_id is not null and coalesce(raw_time, buyer) is not null and not is_cut_short
                            then if(raw_time is null, 'missing_time', 'unreadable_time')
                        when
                            regexp_matches(
                                concat(raw_time, customer_id, article_id, order_id), '(?i)total|\bsum|gesamt'
                            )
                            then 'totals'
                        when buyer is not null and article_id is not null then 'malformed_rows'
                        else 'notes'
                    end
            when is_cut_short then 'malformed_rows'
            when event = '' then 'other_events'
            when
                is_among(ltrim(article_id, '0'), {{ input.fees }})
                or (
                    {{ input.finds_fees }} and (skipped = 'fees' or is_fee(article_id, description.name))
                    and not is_among(ltrim(article_id, '0'), {{ input.goods }})
                ) then 'fees'
            when article_id is null then 'missing_article'
            when not coalesce(isfinite(quantity), quantity_text is null) then 'unreadable_quantity'
            when quantity <= 0 or withdrawn = 'returns' then 'returns'
        end as unsampled_reason
    from {{ ref('parsed_log') }}
),

sampled as (
    select
        *,
        case
            when is_sampled(coalesce(buyer, order_id, time || article_id), {{ sample }}) then unsampled_reason
            when unsampled_reason is null or unsampled_reason in ('returns', 'other_events') then 'not_sampled'
            else unsampled_reason
        end as reason
    from classified
)

select
    file,
    file_line,
    time,
    buyer as customer_id,
    article_id,
    coalesce(quantity, 1) - if(withdrawn is null, cancelled_units + refunded_units, 0) as quantity,
    case
        when not isfinite(price) then null
        when price_is_total and quantity != 0 then price / quantity
        else price
    end as price,
    order_id,
    channel,
    description,
    origin,
    status,
    second_status,
    reason,
    case
        when reason is null then case when not coalesce(isfinite(price), false) then left(price_text, 200) end
        when reason = 'other_events' then event
        when reason = 'fees' then left(coalesce(description.name, article_id), 200)
        when reason = 'returns' then case when withdrawn = 'returns' and coalesce(quantity, 1) > 0 then 'refunded' end
        when reason = 'missing_order' then order_id
        when reason = 'unreadable_time' then left(raw_time, 200)
        when reason = 'unreadable_quantity' then left(coalesce(quantity_text, quantity::varchar), 200)
        when reason != 'not_sampled'
            then left(concat_ws(' | ', raw_time, customer_id, article_id, quantity_text, price_text, overflow), 200)
    end as value
from sampled
