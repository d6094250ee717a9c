-- A number that may have a currency or unit, grouped digits, and a minus before it, behind it or as brackets.
-- Only text that fails the quick reading pays for the slow one.
create macro parse_number(text, mark) as coalesce(
    case
        when mark = '.' then try_cast(text as double)
        when not contains(text, '.') then try_cast(replace(text, ',', '.') as double)
    end,
    case
        when text is not null
            then
                list_transform([digits_in(text)], lambda digits: try_cast(ungrouped_digits(digits, mark) as double))[1]
                * if(regexp_matches(text, '^\D*[-−–(]|\d[-−]$'), -1, 1)
    end
)
