-- Each article with its category and, if it has one, its vector. Only the ranker's vectors get the catalogue's help,
-- so that `itemcf` and `product2vec` rank by their own cosine.
-- kind: view
-- column category_bonus: what an article of the same category gains in similarity
-- column is_learned_from_catalogue: the vector is the ranker's
select
    article,
    catalogue.category,
    coalesce(classes.bought_group, article) as bought_group,
    vectors.vector,
    {{ vectors == 'ranker_vectors' }} as is_learned_from_catalogue,
    if(is_learned_from_catalogue and catalogue.category is not null, 0.3, 0)::float as category_bonus
from {{ ref('catalogue') }} as catalogue
left join {{ ref('article_classes') }} as classes using (article)
left join {{ ref('similarity_vectors') }} as vectors using (article)
