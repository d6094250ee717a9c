-- The columns of the customers file that `customer_details` parses as numbers, as they were written: for exports.
-- publish: table
select
    file_rows.customer,
    texts.* exclude (_row, _id, _is_malformed)
from ({{ input.customer_texts }}) as texts
inner join {{ ref('customer_file_rows') }} as file_rows on texts._row = file_rows.file_row
