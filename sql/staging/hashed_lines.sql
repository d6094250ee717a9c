-- The stored log: `log_lines` with a hash in place of the customer's id. Each file is parsed and cached on its own.
-- kind: numbered
-- column customer_hash: null for a guest; `log_customer_ids` has the id
select
    * exclude (customer_id),
    id_hash(folded_id(customer_id)) as customer_hash
from {{ ref('log_lines') }}
