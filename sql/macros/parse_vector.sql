-- Text such as [0.1, 0.2] or [0.1 0.2] as a list of floats; null if it is anything else.
create macro parse_vector(text) as list_transform(
    [try_cast(regexp_replace(text, '([\d.])\s+([-\d.])', '\1,\2', 'g') as float[])],
    lambda numbers: case when list_count(numbers) = len(numbers) then numbers end
)[1]
