-- The rows of the customers file: its roles, and then its other columns.
-- kind: view
{{ input.customers }}
