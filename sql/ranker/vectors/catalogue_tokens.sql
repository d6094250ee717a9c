-- What the catalogue says of each article, as tokens: each column's value, and the words of its name and of other
-- free text. A token that only one article has says nothing, and of tokens with the same articles one is enough.
-- Training time grows with the tokens, so the rarest words of text other than the name only fill up to 16.
-- key: article
-- column tokens: a hash of each token
with cells as (
    unpivot (
        select
            article,
            {% for column in input.catalogue_columns if column.holds != 'vector' and column.name != 'launch' %}
            {{ column.name | identifier }}::varchar as {{ column.name | identifier }},
            {% endfor %}
        from {{ ref('catalogue') }}
    )
    on columns(* exclude (article)) into name heading value text
),

free_text as (
    select heading
    from cells
    group by heading
    having heading = 'name' or (count(distinct text) > count(*) / 10 and avg(contains(text, ' ')::integer) > 0.5)
),

mentions as (
    select
        article,
        hash(heading || '=' || text) as token,
        false as is_prose
    from cells
    union all
    select
        article,
        hash(unnest(regexp_extract_all(lower(text), '[\pL\pN]+')[:16])) as token,
        heading != 'name' as is_prose
    from cells
    semi join free_text using (heading)
),

distinct_mentions as (
    select
        article,
        token,
        bool_and(is_prose) as is_prose
    from mentions
    group by article, token
),

informative_tokens as (
    select
        token,
        count(*) as article_count
    from distinct_mentions
    group by token
    having count(*) > 1
    qualify token = min(token) over (partition by sum(hash(article)))
),

grouped as (
    select
        article,
        coalesce(list(token) filter (not is_prose), []) as tokens,
        coalesce(arg_min(token, article_count * 2 ** 32 + (token >> 32), 16) filter (is_prose), []) as prose_tokens
    from distinct_mentions
    inner join informative_tokens using (token)
    group by article
)

select
    article,
    list_sort(tokens || list_slice(prose_tokens, 1, greatest(16 - len(tokens), 0))) as tokens
from grouped
