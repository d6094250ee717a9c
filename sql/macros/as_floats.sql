-- A list of numbers as floats. A value beyond a float's range becomes NaN.
create macro as_floats(numbers) as
list_transform(numbers, lambda value: coalesce(try_cast(value as float), 'nan'::float))
