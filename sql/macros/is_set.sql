-- Whether a column such as is_cancelled or cancelled_at says yes.
create macro is_set(mark) as coalesce(
    regexp_full_match(
        mark, '(?i)1(\.0+)?|t|true|y|yes|x|ja|oui|s[iíì]|sim|tak|wahr|vrai|1\d{9,}|.*[1-9].*[-/.:].*[-/.:].*'
    ),
    false
)
