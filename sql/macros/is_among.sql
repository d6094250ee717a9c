-- Whether a value is in a list of constants. A long `in` list would become a join, and a join loses the order of rows.
create macro is_among(value, known) as len(known) > 0 and list_position(known, value) is not null
