-- H&M's article ids have ten digits, and the first is a zero that is easily lost.
create macro with_lost_zero(id, is_hm) as if(is_hm, regexp_replace(id, '^(\d{9})(\.0+)?$', '0\1'), id)
