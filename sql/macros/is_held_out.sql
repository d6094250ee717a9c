-- Whether a customer is in a control group of this share. It depends on the id and the seed alone.
create macro is_held_out(id, share, seed) as
md5_number_lower(concat_ws(' ', 'holdout', nullif(seed, 0), id)) % 10000 < share * 10000
