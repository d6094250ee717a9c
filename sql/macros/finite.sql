-- A number, or null for NaN and infinity.
create macro finite(number) as list_filter([number], lambda value: isfinite(value))[1]
