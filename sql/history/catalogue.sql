-- What is known of each article: from the catalogue file and, where that is silent, from its latest purchase before
-- the cut-off.
-- reads: past
-- key: article
-- kind: view
-- publish: table
-- cache: content
-- column product: groups the colours and sizes of one thing
-- column category: the finest of the categories
-- column listed: is in the catalogue file
with from_log as (
    select
        article,
        -- Guests' lines come last, because they are often stock notes.
        arg_max(description, (description.name is not null, not is_guest, day)) as description
    from {{ ref('log_descriptions') }}
    where day < {{ cutoff }}
    group by article
)

select
    article,
    described.* exclude (article) replace (
        {% for role in input.described %}
        coalesce(described.{{ role | identifier }}, from_log.description.{{ role | identifier }})
            as {{ role | identifier }},
        {% endfor %}
        described.listed is not null as listed
    )
from {{ ref('article_codes') }}
left join {{ ref('catalogue_file') }} as described using (article)
left join from_log using (article)
