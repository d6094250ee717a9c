-- How to read each text column: as numbers of some kind, as vectors, or as text; and a value that does not fit. A few
-- such values do not make it text. A leading zero makes a code, and 1,234 alone tells nothing.
with cells as (
    select
        position,
        -- One value stands for all plain integers and one for all plain fractions, which spares them the tests below.
        case
            when regexp_full_match(value, '-?(0|[1-9]\d{0,14})') then '1'
            when regexp_full_match(value, '-?(0\.\d+|[1-9]\d{0,14}\.(\d{1,2}|\d{4,}))') then '0.5'
            else value
        end as text,
        count(*) as lines
    from (
        select * exclude (_row, _id, _is_malformed)
        from ({{ rows }})
        where _id is not null and _is_malformed is not true
    )
    unpivot (value for position in (columns(*)))
    group by all
),

classified as (
    select
        *,
        regexp_extract(
            narrow_digits(text), '^(?:\p{Sc}|[A-Z]{3}\pZ)?\pZ?-?\p{Sc}?(.*?)(?:\pZ?\p{Sc}|\pZ(?:[A-Z]{3}|kr))?$', 1
        ) as digits,
        regexp_full_match(text, '(?i)null|nan|n/?a|-|\\N|#[A-Z/0]+[!?]?|[-+]?inf(inity)?') as is_blank,
        regexp_full_match(narrow_digits(text), '-?(0|[1-9]\d{0,17})') as is_integer,
        regexp_full_match(digits, '(0|[1-9]\d{0,14}|[1-9]\d{0,2}([,’\pZ]\d{3})+)(\.\d+)?([eE][-+]\d+)?') as fits_point,
        regexp_full_match(digits, '(0|[1-9]\d{0,14}|[1-9]\d{0,2}([.’\pZ]\d{3})+)(,\d+)?([eE][-+]\d+)?') as fits_comma,
        (is_blank or fits_point or fits_comma or is_integer) is false as is_invalid,
        case when text like '[%]' then parse_vector(text) is not null else false end as is_vector
    from cells
),

column_totals as (
    select
        position,
        sum(lines) filter (not is_blank) as filled,
        coalesce(sum(lines) filter (is_invalid and not is_vector), 0) as invalid_count,
        min(text) filter (is_invalid and not is_vector) as invalid_value,
        bool_or(is_vector and regexp_matches(text, '\.\d')) as has_vectors,
        bool_or(is_vector or (is_invalid and regexp_matches(text, '^(0\d|\d{16}|\d{3,}[A-Z]$|[A-Z]+-?\d+$)')))
            as has_codes,
        bool_and(is_integer or is_blank) as are_integers,
        bool_and(try_cast(text as double) is not null and not (is_blank or is_invalid)) as are_plain,
        bool_and(fits_point or is_blank or is_invalid)
        and (
            {{ mark == '.' }}
            or not bool_or(fits_point and regexp_matches(digits, '[.,]'))
            or bool_or(fits_point and regexp_matches(digits, '\.(\d{1,2}|\d{4,})\b|^0\.'))
        ) as have_points,
        bool_and(fits_comma or is_blank or is_invalid)
        and ({{ mark == ',' }} or bool_or(fits_comma and regexp_matches(digits, ',(\d{1,2}|\d{4,})\b|^0,')))
            as have_commas
    from classified
    group by position
)

select
    position::integer as position,
    case
        when filled is null or 2 * invalid_count >= filled then 'text'
        when invalid_count > greatest(1, least(2, filled / 5), filled / 20) then 'text'
        when has_vectors then 'vector'
        when has_codes then 'text'
        when are_integers then 'integer'
        when have_points then if(are_plain, 'plain', 'point')
        when have_commas then 'comma'
        else 'text'
    end as conversion,
    case when conversion != 'text' then left(invalid_value, 60) end as invalid_value
from column_totals
order by position::integer
