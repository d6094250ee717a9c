import tomllib
from collections import Counter
from pathlib import Path

import pytest
from shops import ARTICLES, LOG, collect_lists, fetch_column, run_cli, run_cli_json, write_csv, write_model

import hmrec


def test_init_writes_settings_that_build_reads(data):
    run_cli(f"init {data} --recipe popular -k 3 --set rules.max_per.colour=1")
    written = tomllib.loads(Path("hmrec.toml").read_text())
    assert written["columns"]["time"] == "date"
    assert written["rules"] == {"max_per": {"colour": 1}}
    assert run_cli_json("build")["lists"]["places"] == 160 * 3
    assert len({ARTICLES[row["article_id"]]["colour"] for row in run_cli_json("recommend c001")}) == 3
    assert "exists already" in run_cli(f"init {data}", status=2).stderr


def test_ejected_model_replaces_the_built_in_one(shop):
    path = Path(run_cli("eject popularity").stdout.strip())
    assert path == Path("sql/history/popularity.sql")
    path.write_text(path.read_text().replace("1 / age", "1").replace("{{ popular.days }}", "1000"))
    counts = dict(shop.build().sql("from popularity").fetchall())
    assert counts == Counter(article for _, article, _ in LOG)
    assert "already" in run_cli("eject popularity", status=2).stderr
    assert "Did you mean 'popularity'?" in run_cli("eject popularty", status=2).stderr


def test_recipe_is_one_file(shop):
    write_model(
        "recipes/margins.sql",
        "select customer, article, margin * {{ vars.sign }} as score "
        "from {{ ref('customers') }} cross join {{ ref('catalogue') }}",
    )
    lists = collect_lists(shop.build(recipe="margins", k=6, vars={"sign": 1}))
    assert {ARTICLES[article]["margin"] for articles in lists.values() for article in articles} == {9}


def test_source_and_a_feature_are_one_file_each(shop):
    write_model(
        "candidates/dear.sql",
        "-- The highest margins.\n-- key: article\n-- places: 6\n"
        "select article, margin as score from {{ ref('catalogue') }}",
    )
    write_model("features/margins.sql", "-- key: article\nselect article, margin from {{ ref('catalogue') }}")
    result = shop.build(recipe="ranker")
    assert "margin" in fetch_column(result.sql("from feature_gain"), "feature")
    assert result.sql("select recall > 0 from source_recall where source = 'dear'").fetchall() == [(True,)]
    assert "The highest margins." in str(result.explain("c001", "a59"))


def test_models_that_feed_no_list_can_be_queried_with_real_ids(shop):
    write_model(
        "sold.sql",
        "with articles as (from {{ ref('sales') }}) select article, count(*) as times from articles group by all",
    )
    write_model("nearest.sql", "select customer, count(*) as n from {{ ref('itemcf_neighbours') }} group by all")
    result = shop.build()
    assert dict(result.sql("select article_id, times from sold").fetchall()) == Counter(row[1] for row in LOG)
    assert result.sql("from nearest where customer_id = 'c001'").fetchall() == [("c001", 12)]


def test_audit_is_one_file(shop, data):
    rows = "select 'too few' as problem from {{ ref('recommendations') }} limit 1"
    write_model("audits/mine.sql", rows)
    assert "The audit mine failed: too few" in run_cli(f"build {data} --recipe popular", status=1).stderr
    assert not Path("build/recommendations.parquet").exists()
    write_model("audits/mine.sql", f"-- severity: notice\n{rows}")
    assert shop.build().run["notices"] == ["too few"]


@pytest.mark.parametrize(
    ("sql", "messages"),
    [
        ("select\n    custmer\nfrom {{ ref('history') }}", ["custmer", "rendered line 2: custmer"]),
        ("select name::integer from {{ ref('catalogue') }}", ["Conversion Error"]),
        ("-- key: customer\nfrom {{ ref('customer_history') }}", ["breaks its key"]),
    ],
)
def test_sql_error_names_the_file(data, sql, messages):
    write_model("mine.sql", sql)
    printed = run_cli(f"build {data} --recipe popular", status=1).stderr
    assert all(message in printed for message in ["sql/mine.sql", *messages])


@pytest.mark.parametrize(
    ("path", "sql", "message"),
    [
        ("mine.sql", "from {{ ref('histry') }}", "not a model. Did you mean 'history'?"),
        ("mine.sql", "from {{ ref('mine') }}", "cycle: mine -> mine"),
        ("mine.sql", "\nselect {{ dayz }}", "mine.sql, line 2: 'dayz' is undefined"),
        ("mine.sql", "\nselect {% if %}", "mine.sql, line 2"),
        ("mine.sql", "from {{ ref('purchases') }}", "reads past the cut-off through ref('purchases')"),
        (
            "candidates/mine.sql",
            "select *, 1 as score from {{ ref('ground_truth') }}",
            "reads past the cut-off",
        ),
        ("candidates/mine.sql", "from sales", "Write {{ ref('sales') }}"),
        ("mine.sql", "from {{ ref('sales') }} union from Purchases", "reads purchases by name"),
        ("mine.sql", "-- kind: tabel\nselect 1", "'kind' must be table or view"),
    ],
)
def test_invalid_graph_is_reported_before_any_model_runs(data, path, sql, message):
    write_model(path, sql)
    assert message in run_cli(f"build {data}", status=1).stderr
    assert not list(Path("build").rglob("*.parquet"))


def test_selectors_follow_dbt():
    def list_names(selector):
        return [node["name"] for node in run_cli_json(f"ls --recipe popular -s {selector}")]

    assert list_names("popularity") == ["popularity"]
    assert list_names("+popularity")[-3:] == ["purchases", "sales", "popularity"]
    assert {"popularity", "refill", "recommendations"} <= set(list_names("popularity+"))
    assert "sales" not in list_names("popularity+")


def test_selection_is_built_beside_the_published_lists(shop, data):
    before = shop.build().directory
    run_cli(f"build {data} --select popularity --set popular.days=1")
    assert hmrec.Result().directory == before
    (row,) = run_cli_json("query 'select sum(popularity) as sales from selection.popularity'")
    assert row["sales"] == sum(day == LOG[-1][2] for _, _, day in LOG)


def test_ls_shows_purposes_parents_and_the_graph():
    assert "How much each article sells now" in run_cli("ls -s popularity").stdout
    assert "reads: sales" in run_cli("ls -s popularity").stdout
    chart = run_cli("ls --mermaid").stdout
    assert chart.startswith("flowchart LR")
    assert "    sales --> popularity\n" in chart
    assert "ranker_trees{{ranker_trees}}" in chart


@pytest.mark.parametrize(("recipe", "model"), [("itemcf", "itemcf_profiles"), ("product2vec", "last_purchases")])
def test_editing_the_order_of_purchases_changes_the_lists(shop, recipe, model):
    before = collect_lists(shop.build(recipe=recipe))
    path = shop.eject(model)
    path.write_text(path.read_text().replace("time desc, line desc", "time, line"))
    assert collect_lists(shop.build(recipe=recipe)) != before


def test_editing_popular_changes_its_lists(shop):
    path = shop.eject("popular")
    path.write_text(path.read_text().replace("popularity as score", "-popularity as score"))
    result = shop.build(recipe="popular")
    ((rarest,),) = result.sql("select min(popularity) from popularity").fetchall()
    assert fetch_column(result.recommend("c001"), "score")[0] == pytest.approx(-rarest)


def test_user_staging_directory_and_unrelated_files_do_not_affect_the_build(shop):
    write_model("staging/stg_sales.sql", "select article, count(*) as score from {{ ref('history') }} group by all")
    write_model("recipes/mine.sql", "from {{ ref('customers') }} cross join {{ ref('stg_sales') }}")
    write_model("monthly-report.sql", "select {{ nonsense; drop table x")
    Path("sql/notes.sql").write_bytes("-- Größe".encode("cp1252"))
    ((best, _),) = Counter(article for _, article, _ in LOG).most_common(1)
    assert collect_lists(shop.build(recipe="mine"))["c001"][0] == best


@pytest.mark.parametrize("name", ["importance", "bought", "prior"])
def test_feature_with_a_reserved_name_is_refused_by_file(shop, name):
    write_model("features/mine.sql", f"-- key: article\nselect article, 1 as {name} from {{{{ ref('articles') }}}}")
    with pytest.raises(hmrec.HmrecError, match=rf"features/mine\.sql has a column {name}"):
        shop.build(recipe="ranker")


def test_feature_may_share_a_name_with_another_column(shop):
    write_model(
        "features/mine.sql",
        "-- key: article\nselect article, margin as purchases, -1 as interest from {{ ref('catalogue') }}",
    )
    result = shop.build(recipe="ranker")
    assert {"purchases", "interest", "interest_1"} <= set(fetch_column(result.sql("from feature_gain"), "feature"))
    assert min(filter(None, fetch_column(result.show("ranker_features"), "interest"))) > 0


def test_ranker_builds_without_its_vectors_and_without_any_feature(shop):
    features = [node["name"] for node in shop.ls() if node["group"] == "features"]
    result = shop.build(recipe="ranker", ranker={"skip": ["learned_neighbours", *features]})
    assert len(result.similar("a00")) == len(result.explain("c001").articles) == 12


def test_recipe_that_wraps_the_ranker_keeps_its_tables_and_notices(shop):
    write_model("recipes/wrapped.sql", "from {{ ref('ranker') }}")
    result = shop.build(recipe="wrapped", ranker={"min_hits": 10**6})
    assert all(map(result.has_model, ["feature_gain", "source_recall", "article_vectors", "training_rows"]))
    assert "too little history" in " ".join(result.run["notices"])


def test_name_from_after_the_cut_off_changes_no_list():
    rows = [("", "a", "2024-01-01", "old"), ("x", "b", "2024-01-01", "old"), ("x", "a", "2024-02-01", "new")]
    log = write_csv("log.csv", "customer_id,article_id,date,description", rows)
    shop = hmrec.Project(log, recipe="popular", cutoff="2024-01-02", rules={"where": "name = 'old'"})
    assert collect_lists(shop.build()) == {"x": ["a", "b"]}


def test_views_carts_and_returns_are_rows_up_to_the_cut_off():
    rows = [
        ("x", "a", "2024-01-01", "purchase", 2),
        ("y", "b", "2024-01-02", "view", 1),
        ("x", "a", "2024-01-03", "purchase", -1),
        ("x", "b", "2024-01-04", "add_to_cart", 1),
        ("x", "a", "2024-01-05", "view", 1),
        ("x", "a", "2024-01-05", "purchase", -1),
    ]
    write_model("seen.sql", "select customer, article, event, age from {{ ref('events') }}")
    write_model("sent_back.sql", "select customer, article, quantity, age from {{ ref('returns') }}")
    log = write_csv("log.csv", "customer_id,article_id,date,event_type,quantity", rows)
    result = hmrec.Project(log).build(recipe="popular", cutoff="2024-01-05")
    assert sorted(result.sql("from seen").fetchall()) == [("x", "b", "add_to_cart", 1), ("y", "b", "view", 3)]
    assert result.sql("from sent_back").fetchall() == [("x", "a", 1, 2)]
