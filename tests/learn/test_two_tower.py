import numpy as np
import pyarrow as pa
import pytest

from hmrec.engine.session import Job
from hmrec.learn.arrays import build_vector_table, get_sorted_vectors
from hmrec.learn.tower_scores import customer_vectors, ranker_matches, ranker_nearest
from hmrec.learn.two_tower import Kind, tower_base, tower_model

GROUP_COUNT, SOLD_COUNT, CUSTOMER_COUNT = 4, 40, 600
AGES = [9, 7, 5, 3, 1]


def generate_purchases(articles_by_group):
    """Generate five purchases per customer, from the group that is the customer's number modulo GROUP_COUNT."""
    generator = np.random.default_rng(0)
    articles = [
        generator.choice(articles_by_group[customer % GROUP_COUNT], len(AGES), replace=False)
        for customer in range(CUSTOMER_COUNT)
    ]
    return pa.table(
        {
            "customer": np.repeat(np.arange(CUSTOMER_COUNT), len(AGES)),
            "article": np.concatenate(articles),
            "age": np.tile(AGES, CUSTOMER_COUNT),
        }
    )


def build_customers(count):
    """Return customers whose only attribute is their group."""
    tokens = pa.array([[customer % GROUP_COUNT] for customer in range(count)], pa.list_(pa.uint64()))
    return pa.table({"customer": range(count), "tokens": tokens})


def train_model(get_tokens=lambda article: [], seed=0, threads=1, update_article_count=SOLD_COUNT):
    """Train a base model without the last four articles, then update it. A group is a number modulo GROUP_COUNT."""
    token_lists = [get_tokens(article) for article in range(SOLD_COUNT + GROUP_COUNT)]
    tokens = pa.table(
        {
            "article": range(len(token_lists)),
            "tokens": pa.array(token_lists, pa.list_(pa.uint64())),
            "weights": pa.array([[1] * len(token_list) for token_list in token_lists], pa.list_(pa.float32())),
        }
    )
    weights = pa.table({"age": AGES, "weight": [1.0] * len(AGES), "sample_count": [2400] * len(AGES)})
    old, new = (
        generate_purchases(np.arange(count).reshape(-1, GROUP_COUNT).T) for count in (SOLD_COUNT, update_article_count)
    )
    customers, job = build_customers(CUSTOMER_COUNT), Job(threads=threads)
    base = tower_base(old, weights, tokens[:SOLD_COUNT], customers, job=job, seed=seed)
    return tower_model(base, new, weights, tokens, customers, job=job, seed=seed)


def get_article_vectors(model):
    return get_sorted_vectors(model.filter(model["kind"].to_numpy() == Kind.ARTICLE), "key")[1]


def find_nearest_groups(model):
    vectors = get_article_vectors(model)
    cosines = vectors @ vectors[:SOLD_COUNT].T
    np.fill_diagonal(cosines, -1)
    return (cosines.argmax(axis=1) % GROUP_COUNT).tolist()


@pytest.fixture(scope="module")
def model():
    return train_model()


def test_purchases_alone_cluster_a_group(model):
    assert find_nearest_groups(model)[:SOLD_COUNT] == [article % GROUP_COUNT for article in range(SOLD_COUNT)]


def test_unsold_article_is_embedded_by_its_predictive_token():
    model = train_model(lambda article: [100 + article % GROUP_COUNT, 200 + article % 5])
    assert find_nearest_groups(model)[SOLD_COUNT:] == list(range(GROUP_COUNT))


def test_update_learns_articles_first_sold_after_the_base_model():
    model = train_model(update_article_count=SOLD_COUNT + GROUP_COUNT)
    assert find_nearest_groups(model)[SOLD_COUNT:] == list(range(GROUP_COUNT))


def test_customer_without_purchases_gets_a_vector_from_attributes(model):
    no_purchases = pa.table(dict.fromkeys(["customer", "article", "age"], pa.array([], pa.int32())))
    queries = get_sorted_vectors(
        customer_vectors(no_purchases, build_customers(GROUP_COUNT), model, horizon=7), "customer"
    )[1]
    best_articles = (queries @ get_article_vectors(model)[:SOLD_COUNT].T).argmax(axis=1)
    assert (best_articles % GROUP_COUNT).tolist() == list(range(GROUP_COUNT))


def test_search_adds_the_channel_bias_by_the_customers_preference(model):
    no_pairs = pa.table(dict.fromkeys(["customer", "article"], pa.array([], pa.int32())))
    queries = build_vector_table("customer", np.arange(2), np.zeros((2, get_article_vectors(model).shape[1]), "f"))
    searches = pa.table({"customer": [0, 1], "count": [1, 1], "channel_preference": [0.5, -0.5]})
    pools = pa.table({"article": [3, 4], "demand": [1.0, 1.0], "position": [1, 2], "channel_bias": [-2.0, 1.0]})
    nearest = ranker_nearest(queries, model, searches, pools, no_pairs, job=Job())
    assert nearest.select(["article", "score"]).to_pydict() == {"article": [4, 3], "score": [0.5, 1]}


def test_matches_keep_the_shortlist_order_and_skip_the_article_itself(model):
    purchases = pa.table({"customer": [0, 0], "article": [4, 1], "age": [9, 2]})
    shortlist = pa.table({"customer": [1, 0, 0], "article": [8, 8, 1], "source": ["a", "b", "c"]})
    queries = customer_vectors(purchases, build_customers(2), model, horizon=7)
    matches = ranker_matches(queries, purchases, model, shortlist).to_pydict()
    vectors = get_article_vectors(model)
    assert matches["source"] == ["a", "b", "c"]
    assert matches["last_cosine"] == pytest.approx([-1, vectors[8] @ vectors[1], -1], abs=1e-5)
    assert matches["best_cosine"] == pytest.approx([-1, vectors[8] @ vectors[4], vectors[1] @ vectors[4]], abs=1e-5)


def test_model_depends_on_the_seed_and_not_on_the_thread_count(model):
    assert train_model(threads=2).equals(model)
    assert not train_model(seed=1).equals(model)
