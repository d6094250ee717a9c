-- Digits such as 1,234.50 or 1.234,50 as 1234.50. Where either reading fits, `mark` is the decimal mark.
create macro ungrouped_digits(digits, mark) as replace(
    case
        when regexp_full_match(digits, '\d+[' || mark || ']\d+') then digits
        when regexp_full_match(digits, '[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?') then replace(digits, ',', '')
        when regexp_full_match(digits, '[1-9]\d{0,2}(\.\d{3})+(,\d+)?') then replace(digits, '.', '')
        else digits
    end, ',', '.'
)
