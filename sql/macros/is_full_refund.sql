-- Whether a refunded amount is a line's price times its quantity, to the cent. All three are text.
create macro is_full_refund(amount, price, quantity) as amount is not null and list_transform(
    [[abs(try_cast(replace(digits_in(number), ',', '.') as double)) for number in [amount, price, quantity]]],
    lambda numbers: numbers[1] > 0 and abs(numbers[1] - numbers[2] * coalesce(numbers[3], 1)) < 0.015
)[1]
