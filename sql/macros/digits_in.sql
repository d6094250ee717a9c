-- The digits and marks of a number, without the currency or unit around them. 1.2k and #DIV/0! have none.
create macro digits_in(text) as regexp_replace(
    regexp_extract(
        narrow_digits(text),
        '^(?:[^\d#]*?[^\d#.,]|\pL+\.)??([.,]?\d(?:[\d.,''’\pZ]*\d)?)(?:[^\dkKM]\D*|kr\D*|kg|Kč)?$', 1
    ),
    '[''’\pZ]', '', 'g'
)
