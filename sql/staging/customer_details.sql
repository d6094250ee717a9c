-- What the customers file says of each customer in it.
-- publish: table
-- column age: in years; for a band such as 19-24, its middle
select
    file_rows.customer,
    details.* exclude (_row, _id, _is_malformed) replace (
        case when parse_age(details.age) between 0 and 150 then parse_age(details.age) end as age
    )
from {{ ref('raw_customers') }} as details
inner join {{ ref('customer_file_rows') }} as file_rows on details._row = file_rows.file_row
