"""Projects whose models were written for, or ejected from, an earlier release."""

import tarfile
from pathlib import Path

import pytest
from shops import LOG, collect_lists, run_cli, write_model
from store.freeze import FROZEN

import hmrec
from hmrec.pipeline.overrides import check_overrides
from hmrec.pipeline.variables import load_registry
from hmrec.releases import read_index
from hmrec.schema import ADDED_COLUMNS, RETIRED_MODELS
from hmrec.settings import Settings


def extract_release(release, directory="sql"):
    """Unpack every SQL model and macro of `release`, and return the files."""
    with tarfile.open(FROZEN / f"models_{release}.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return sorted(Path(directory).absolute().rglob("*.sql"))


def eject_from_release(name, old="", new="-- Edited.\n"):
    """Copy the model `name` of 0.2.0 into the project, with the first `old` replaced by `new`."""
    (path,) = (path for path in extract_release("0.2.0", "released") if path.stem == name)
    assert old in path.read_text()
    return write_model(path.relative_to(Path("released").absolute()), path.read_text().replace(old, new, 1))


def test_every_released_name_is_built_in_or_retired():
    registry = load_registry(Settings())
    current_names = {*registry.built_in, *registry.macros}
    assert not set(RETIRED_MODELS) & current_names
    assert set(filter(None, RETIRED_MODELS.values())) <= current_names
    assert {name for digests in read_index().values() for name in digests} - current_names <= set(RETIRED_MODELS)


@pytest.mark.parametrize("release", read_index())
def test_unchanged_copy_of_any_released_model_is_ignored(release):
    built_in = load_registry(Settings())
    paths = extract_release(release)
    for path in paths[::2]:
        path.write_text(path.read_text(), newline="\r\n")
    registry = load_registry(Settings())
    assert (registry.models, registry.macros, registry.unchanged_copies) == (built_in.models, built_in.macros, paths)


def test_project_with_every_model_of_a_release_builds_the_same_lists(shop, built):
    extract_release("0.2.0")
    result = shop.build(recipe="ranker")
    assert collect_lists(result) == collect_lists(built)
    assert "Unchanged copies" in result.run["notices"][0]
    assert shop.eject("popularity").read_text().startswith("-- overrides: ")


def test_edited_copy_of_any_released_model_is_named_in_a_notice_or_an_error():
    paths = extract_release("0.2.0")
    for path in paths:
        path.write_text(path.read_text() + "-- Edited.\n")
    with pytest.raises(hmrec.HmrecError, match="was removed") as raised:
        check_overrides(load_registry(Settings()))
    refused_paths = [path for path in paths if f"{path} refers to" in str(raised.value)]
    for path in refused_paths:
        path.write_text("select 1")
    notices = "\n".join(check_overrides(load_registry(Settings())))
    assert [path for path in paths if str(path) not in notices] == [
        path for path in paths if path.parent.name == "macros" and path.stem in RETIRED_MODELS
    ]


def test_edited_copy_of_last_purchases_changes_itemcf(shop):
    before = collect_lists(shop.build(recipe="itemcf"))
    eject_from_release("last_purchases")
    assert collect_lists(shop.build(recipe="itemcf")) == before
    eject_from_release("last_purchases", "time desc, line desc", "time, line")
    assert collect_lists(shop.build(recipe="itemcf")) != before


def test_edited_copy_of_renamed_model_replaces_it(data):
    eject_from_release("lists_are_short", "select\n", "select 'edited' as problem union all select\n")
    stderr = run_cli(f"build {data} --recipe popular").stderr
    assert "Note: edited" in stderr and "is now called short_lists" in stderr
    assert "is now called short_lists" in run_cli("eject lists_are_short", status=2).stderr
    assert "already" in run_cli("eject short_lists", status=2).stderr


def test_edited_copy_that_no_longer_binds_is_an_error_with_the_remedy(shop):
    eject_from_release("lists_are_short", "full_lists.total,", "full_lists.removed_column,")
    with pytest.raises(hmrec.HmrecError, match=r"(?s)lists_are_short\.sql.*hmrec eject short_lists"):
        shop.build()


@pytest.mark.parametrize("name", ADDED_COLUMNS)
def test_edited_copy_of_a_backtest_model_gives_a_verdict(shop, name):
    eject_from_release(name)
    assert "beats best sellers" in str(shop.evaluate())


def test_user_model_with_the_name_of_a_new_built_in_stays_the_users(shop):
    write_model("serving/list_checksum.sql", "select count(*) as sale_count from {{ ref('sales') }}")
    write_model("doubled.sql", "select 2 * list_checksum.sale_count from {{ ref('list_checksum') }}")
    write_model("steps.py", "import hmrec\n@hmrec.step\ndef top_k_lists(list_checksum):\n    return list_checksum")
    result = shop.build()
    assert len(collect_lists(result)["c001"]) == 12
    assert result.sql("from doubled, user_top_k_lists").fetchall() == [(2 * len(LOG), len(LOG))]
    assert "yours runs as user_list_checksum" in result.run["notices"][0]


def test_header_makes_a_file_replace_a_new_built_in_without_a_notice():
    write_model("list_checksum.sql", "-- overrides: 0.3.0\nselect 1 as checksum")
    registry = load_registry(Settings())
    assert registry.models["list_checksum"].is_user_defined and check_overrides(registry) == []


def test_user_macro_with_the_name_of_a_new_built_in_is_an_error(data):
    write_model("macros/boost_score.sql", "create macro boost_score(score) as 2 * score")
    assert "boost_score.sql has the name of a built-in macro" in run_cli(f"build {data}", status=1).stderr


def test_copy_of_removed_model_is_reported(shop):
    write_model("serving/plain_list.sql", "from {{ ref('popularity') }}")
    (notice,) = shop.build().run["notices"]
    assert "plain_list.sql" in notice and "was removed" in notice


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("mine.sql", "from {{ ref('article_pairs') }}", "was removed"),
        ("history/popularity.sql", 'from {{ ref("plain_list") }}', "hmrec eject popularity"),
        ("steps.py", "import hmrec\n@hmrec.step\ndef mine(plain_list):\n    return plain_list", "was removed"),
    ],
)
def test_reference_to_removed_model_is_an_error(data, path, text, expected):
    write_model(path, text)
    stderr = run_cli(f"build {data} --recipe popular", status=1).stderr
    assert path in stderr and expected in stderr


def test_reference_to_renamed_model_reads_it_under_its_new_name(shop):
    write_model("mine.sql", "select count(*) as article_count from {{ ref('live_articles') }}")
    with shop.build(["mine", "active_articles"]) as result:
        expected = len(result.sql("from selection.active_articles"))
        assert result.sql("from selection.mine").fetchall() == [(expected,)] != [(0,)]


def test_stored_skip_list_drops_removed_models_unless_the_project_defines_them():
    Path("hmrec.toml").write_text('ranker.skip = ["bought_together", "category_sellers", "other_colours"]')
    (path,) = (path for path in extract_release("0.2.0", "released") if path.stem == "bought_together")
    write_model("candidates/bought_together.sql", path.read_text())
    write_model("candidates/category_sellers.sql", "from {{ ref('popular') }}")
    assert hmrec.Project().settings.ranker.skip == ("category_sellers", "other_colours")


def test_skip_option_rejects_removed_model(data):
    assert "was removed" in run_cli(f"build {data} --set ranker.skip=sequence_match", status=2).stderr


def test_typo_in_ejected_model_gets_no_advice_to_eject(shop):
    path = shop.eject("popularity")
    path.write_text(path.read_text().replace("1 / age", "1 / agee"))
    with pytest.raises(hmrec.HmrecError, match=r"popularity\.sql") as raised:
        shop.build()
    assert "agee" in str(raised.value) and "eject " not in str(raised.value)


def test_error_in_built_in_model_lists_the_overrides(shop):
    write_model("history/popularity.sql", "select article, 1 as misnamed from {{ ref('articles') }}")
    with pytest.raises(hmrec.HmrecError, match=r"replace built-in models.*history/popularity\.sql"):
        shop.build()
