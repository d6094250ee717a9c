-- The article ids of the log that look like lists of articles, and are not in the catalogue.
-- kind: view
-- column is_certain: its delimiter is rare in names, unlike a space, `+`, `&` or `/`
with unlisted as (
    select given_id
    from {{ ref('log_articles') }}
    anti join {{ ref('listed_articles') }} using (article_id)
),

delimited_pieces as (
    select
        given_id,
        unnest(regexp_extract_all(given_id, '[^\n,;|\[\]''" ]([^\n,;|\[\]''"]*[^\n,;|\[\]''" ])?')) as piece
    from unlisted
    where regexp_matches(given_id, '[\n,;|]') and not regexp_full_match(given_id, '\d{1,3}(,\d{3})+|\d+,\d')
),

first_pieces as (
    select regexp_extract(given_id, '[^\n,;|\[''" ][^\n,;|\]''"]*') as piece
    from {{ ref('log_articles') }}
),

joined_pieces as (
    select
        given_id,
        unnest(regexp_split_to_array(given_id, if(regexp_matches(given_id, '[+&/]'), ' *[+&/] *', ' +'))) as piece
    from unlisted
    where regexp_matches(given_id, '[ +&/]')
)

-- In 'Tee, blue' the second piece is no article: it begins no id, and is no code like the first.
select
    given_id,
    true as is_certain
from delimited_pieces
group by given_id
having
    count(*) > 1 and (
        bool_and(piece in (select first_pieces.piece from first_pieces))
        or (
            count(distinct regexp_replace(piece, '\d+', '0', 'g')) = 1
            and bool_and(regexp_full_match(piece, '\S*\d\S*'))
        )
    )
union all
select
    given_id,
    false as is_certain
from joined_pieces
group by given_id
having bool_and(piece in (select articles.given_id from {{ ref('log_articles') }} as articles))
