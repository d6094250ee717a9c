-- The catalogue's columns that hold lists of floats, such as picture embeddings, as weighted tokens: one for each
-- axis. An embedding is folded to at most 128 axes, centred on the catalogue's mean and scaled to length 1.
-- key: article
-- column tokens: a hash of each axis
-- column weights: the value on each axis
with embeddings as (
    select
        null::integer as article,
        null::varchar as heading,
        null::float[] as embedding
    {% for column in input.catalogue_columns if column.holds == 'vector' %}
    union all
    select
        article,
        {{ column.name }} as heading,
        {{ column.name | identifier }}::float[] as embedding
    from {{ ref('catalogue') }}
    {% endfor %}
),

folded as (
    select
        article,
        heading,
        unnest(range(least(len(embedding), 128))) as axis,
        unnest([list_sum(list_slice(embedding, start + 1, -1, 128)) for start in range(least(len(embedding), 128))])
            as value
    from embeddings
),

means as (
    select
        heading,
        axis,
        avg(try_cast(value as decimal(18, 8))) as mean
    from folded
    group by heading, axis
),

centred as (
    select
        article,
        list(hash(heading, axis) order by axis) as tokens,
        list(coalesce(try_cast(value as decimal(18, 8)) - mean, 0) order by axis) as offsets,
        heading
    from folded
    inner join means using (heading, axis)
    group by article, heading
),

measured as (
    select
        *,
        sqrt(list_dot_product(offsets, offsets)) as length
    from centred
)

select
    article,
    flatten(list(tokens order by heading)) as tokens,
    flatten(list(list_transform(offsets, lambda part: part / length) order by heading))::float[] as weights
from measured
where length > 0
group by article
