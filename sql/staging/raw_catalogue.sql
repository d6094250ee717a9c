-- The rows of the catalogue file: its roles, and then its other columns.
-- kind: view
{{ input.catalogue }}
