-- Goes down `choices`, and keeps each one whose groups all have room, until there are `size`. A choice is a list of
-- (group_code, cap): first minus its own number with the cap 1, then its capped groups. Returns the numbers kept.
create macro select_within_caps(choices, size) as [
    -entry.group_code
    for entry in list_reduce(
        choices,
        lambda kept, choice: case
            when len(list_filter(kept, lambda member: member.group_code < 0)) >= size then kept
            when
                len(list_filter(
                    choice,
                    lambda capped: len(list_filter(kept, lambda member: member.group_code = capped.group_code))
                    >= capped.cap
                )) > 0 then kept
            else kept || choice
        end
    )
    if entry.group_code < 0
]
