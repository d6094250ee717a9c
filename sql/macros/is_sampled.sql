-- Whether a sample of this share keeps a customer. Ids that are the same number or address go together.
create macro is_sampled(id, share) as
share >= 1 or md5_number_lower(ltrim(replace(folded_id(id), '.0', ''), '0')) % 1000000 < round(share * 1000000)
