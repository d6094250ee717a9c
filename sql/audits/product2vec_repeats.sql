-- Says when word2vec trains on several threads, where it does not repeat itself.
-- needs: product2vec_vectors
-- severity: notice
select
    'product2vec trains on several threads, so a fresh build will give slightly different lists. '
    || 'Set product2vec.workers=1 to repeat them exactly.' as problem
from {{ ref('everybody') }}
where purchases >= {{ product2vec.min_length }}
{% if product2vec.workers %}
having {{ product2vec.workers }} > 1 and count(*) > 0
{% else %}
having sum(least(purchases, {{ product2vec.last_n }})) > {{ product2vec.repeatable_up_to }} and {{ threads != 1 }}
{% endif %}
