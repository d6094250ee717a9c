-- Says when itemcf or product2vec had too little to learn from.
-- needs: vectors
-- severity: notice
select
    format(
        'No vectors could be trained, because fewer than two articles have the purchases that min_count asks for. '
        || 'The lists are those of the recipe {}.',
        {{ 'repurchase' if vectors == 'itemcf_vectors' else 'popular' }}
    ) as problem
from {{ ref('article_vectors') }}
where {{ vectors in ['itemcf_vectors', 'product2vec_vectors'] }}
having count(*) < 2 and {{ vectors in ['itemcf_vectors', 'product2vec_vectors'] }}
