-- The rows of a separate table of orders, with the columns of raw_log. Most shops have none.
-- kind: view
{{ input.orders }}
