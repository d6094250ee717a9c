"""The names that Python shares with the SQL: column roles, model directories, and the models that it reads."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
SQL_DIRECTORY = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"
STEPS_PACKAGE = "hmrec.learn"
STATE_DIRECTORY = ".hmrec"
"""The directory of hmrec's internal state within a build directory."""
SYNTHETIC_LOG, SYNTHETIC_README = "transactions_train.csv", "README.txt"
SYNTHETIC_MARKER = "This shop is invented: hmrec generated every customer, article and purchase in it."
"""The first sentence of the README in the demo's data directory."""

# Column roles.
REQUIRED_ROLES = ("customer", "article", "time")
LOG_ROLES = (*REQUIRED_ROLES, "quantity", "price", "order", "channel", "status", "event")
CATALOGUE_ROLES = ("name", "product", "category", "image", "launch")
CUSTOMER_ROLES = ("age", "segment")
ROLES = LOG_ROLES + CATALOGUE_ROLES + CUSTOMER_ROLES
TABLE_KINDS = {"tables": ("log", "orders", "articles", "customers"), "joins": ("orders", "articles", "customers")}
"""The keys of these two settings."""

# The parts that the directories of sql/ give their models.
STAGING = "staging"
"""Holds the whole log. Only a model marked `-- reads:` may read it on the way to a list."""
CANDIDATES, FEATURES, RECIPES, AUDITS = "candidates", "features", "recipes", "audits"
USER_PARTS = (CANDIDATES, FEATURES, RECIPES, AUDITS)
"""The parts that a new model of a user's can take. Other directory names mean nothing there."""
RANKER_GROUPS = (CANDIDATES, FEATURES, RECIPES, "ranker")
"""The directories whose models can change or read the ranker's candidates."""
EVALUATION, SHELL, EXPORTS, EXPLORE = "evaluation", "shell", "exports", "explore"
DOWNSTREAM_GROUPS = (AUDITS, EVALUATION, SHELL, EXPORTS)
"""No list reads the models in these directories, so they may read anything."""

# The sets of customers.
SHARD, EVERYBODY, BUYERS, PERIODS = "customers", "everybody", "buyers", "training_periods"
BASE_PERIOD = "base_period"
COLD_START = -1
"""The code that stands for any unknown customer."""

# The models that Python reads.
LISTS, SHARD_LISTS = "recommendations", "ranked_lists"
REPLAYED_MODELS = (SHARD_LISTS, "article_status")
"""The models that `explain` recomputes for one customer."""
CODES = ("customer_codes", "article_codes")
STATIC_MODELS = ("customer_details", "catalogue_file", "inactive_articles")
"""Staging models that any model may read, because their files are taken as they stand."""
LOG_TABLES = ("purchases", "other_lines", *CODES, "catalogue", "customer_details")
RANKER_DIAGNOSTICS = ("source_recall", "feature_gain")
SUPPLIED_TABLES = {
    SHARD: ("history", "The customers being scored: one shard of `everybody` or of `buyers`."),
    "previous_lists": ("serving", "The lists that were published before this build."),
    "external_lists": (EVALUATION, "The lists in the file that `hmrec score` was given."),
    "backtest_customers": (EVALUATION, "`customer_metrics` for every recipe and period of a backtest."),
    "backtest_coverage": (EVALUATION, "`list_coverage` for every recipe and period of a backtest."),
}
"""The tables that a run hands to the graph, each with its directory and description."""
CUSTOMER_BACKTEST_MODELS = {"truth": "ground_truth", "history": "buyer_history", "lists": "backtest_lists", "label": ""}
BASKET_BACKTEST_MODELS = {"truth": "basket_truth", "history": "basket_history", "lists": "together_lists"}
"""The models that a backtest's metrics read."""
RELATED = {"similar": "neighbours", "together": "together"}
"""The lists for articles, and their macros."""
BASKET_BASELINES = {"popular": "best sellers", "counted": "counted shared baskets"}
BASELINES = {"popular": "best sellers", "own_purchases": "own purchases"}

# The columns of a backtest, and their names in print.
MEASURES = {
    "map": "MAP",
    "recall": "recall",
    "precision": "precision",
    "ndcg": "NDCG",
    "hit_rate": "hit rate",
    "item_coverage": "coverage",
    "customer_coverage": "personal",
    "novelty": "novelty",
}
SPLITS = {
    "recent": "recent",
    "lapsed": "lapsed",
    "new": "new",
    "repeat": "repeat purchases",
    "first_time": "first-time purchases",
}

# The columns that a user-defined model must return, by its part or, if it replaces a built-in, by its name.
REQUIRED_COLUMNS = {
    CANDIDATES: ("article", "score"),
    RECIPES: ("article", "score"),
    EVERYBODY: ("customer", "purchases", "segment"),
    BUYERS: ("customer", "purchases", "segment"),
    PERIODS: ("cutoff", "horizon"),
    SHARD_LISTS: ("customer", "rank", "article", "score", "source"),
    LISTS: ("customer", "rank", "article", "score", "source"),
    "excluded_pairs": ("customer", "article", "removed_by"),
    "ranker_features": ("customer", "article", "source", "prior"),
    "ranker_profiles": ("customer", "article", "age"),
    "training_rows": ("cutoff", "customer", "article", "bought", "importance", "prior"),
    "ledger": ("reason", "lines"),
    "log_span": ("first_day", "last_day"),
}
RESERVED_COLUMNS = {FEATURES: ("cutoff", "bought", "importance", "prior", "source", "chances", "weights")}
"""The ranker's own columns, which no feature may be named after."""

ADDED_COLUMNS = {
    "customer_metrics": ("revenue", "products", "categories"),
    "backtest_weeks": ("revenue", "products", "categories"),
    "backtest_summary": ("revenue",),
    "backtest_comparisons": ("revenue_difference", "revenue_low", "revenue_high"),
}
"""The measures that a model has gained since 0.2.0. They are null in an override from then that lacks them."""

RETIRED_MODELS: dict[str, str | None] = {
    "active_profiles": None,
    "add_within_caps": None,
    "article_groups": "group_members",
    "article_pairs": None,
    "article_standing": "article_status",
    "bought_together": None,
    "category_sellers": None,
    "counted_lines": "deduplicated_lines",
    "customer_category": None,
    "exclusion_counts": None,
    "given_articles": "query_articles",
    "given_cart": "query_cart",
    "given_lists": "external_lists",
    "hindsight": "leakage_check",
    "input_spellings": None,
    "list_choices": None,
    "lists_are_full": "list_length",
    "lists_are_short": "short_lists",
    "lists_keep_the_rules": "rule_violations",
    "live_articles": "active_articles",
    "log_has_not_shrunk": "log_is_whole",
    "numbered_lines": None,
    "offered_articles": "target_articles",
    "plain_list": None,
    "proposals": "source_candidates",
    "ranker_embeddings": None,
    "ranker_gates": None,
    "ranker_has_enough": "ranker_has_training_rows",
    "ranker_purchases": None,
    "ranker_sentences": None,
    "recent_owners": None,
    "refill_choices": "refill_queues",
    "repeat_pairs": "repeat_groups",
    "sequence_match": None,
    "sequence_neighbours": None,
    "sequence_vectors": None,
    "shaped_lists": "constrained_lists",
    "shortlist_pairs": None,
    "similar_buyers": None,
    "top_lists": "top_k_lists",
    "tower_purchases": None,
    "tower_tokens": "base_tokens",
    "unwanted_pairs": "masked_pairs",
}
"""Each built-in model or macro of an earlier release that is gone, with its current name, or None if it was removed."""
