-- Each article's tokens with their weights, from which its vector is made. All its words and values together weigh
-- as much as one embedding.
-- reads: past
-- kind: view
-- cache: content
-- column weights: the weight of each token
select
    article,
    list_concat(words.tokens, embeddings.tokens) as tokens,
    list_concat(
        list_resize([]::float[], len(words.tokens), (1 / sqrt(len(words.tokens)))::float), embeddings.weights
    ) as weights
from {{ ref('known_articles') }}
left join {{ ref('catalogue_tokens') }} as words using (article)
left join {{ ref('embedding_tokens') }} as embeddings using (article)
