-- A 64-bit hash that stands for an id in the stored log. `hash(id)` alone collides for ids that differ only in their
-- 8th and 16th bytes, so a shifted copy is hashed too. The audit `input_hashes` detects a collision.
create macro id_hash(id) as case when id is not null then hash(id, '#' || id) end
