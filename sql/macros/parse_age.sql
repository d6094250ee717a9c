-- An age in years; for a band such as 19-24, its middle. A spreadsheet's #DIV/0! is no age.
create macro parse_age(text) as coalesce(
    try_cast(text as float),
    list_avg(
        regexp_extract_all(regexp_replace(narrow_digits(text), '^#.*|,', '.', 'g'), '\d{1,3}(?:\.\d+)?')[:2]::float[]
    )
)::float
