from datetime import date
from pathlib import Path

import pytest
from shops import run_cli

from hmrec.cli.options import open_project
from hmrec.config import load_settings, parse_memory_size, update_settings
from hmrec.settings import Settings


def test_options_override_the_file_whose_paths_are_relative_to_it():
    Path("shop").mkdir()
    Path("shop/hmrec.toml").write_text('source = "a.csv"\nk = 5\nseed = 1\n[rules]\ndeny = "no.txt"\n')
    settings = update_settings(load_settings("shop/hmrec.toml"), {"k": "6"})
    assert (settings.k, settings.seed) == (6, 1)
    assert (settings.source, settings.out, settings.rules.deny) == (
        ("shop/a.csv",),
        "shop/build",
        "shop/no.txt",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_config_file_with_windows_encoding(encoding):
    Path("hmrec.toml").write_text("[columns]\r\nname = 'Größe'\r\n", encoding)
    assert load_settings(None).columns == {"name": ("Größe",)}


def test_values_are_read_as_they_are_typed():
    overrides = {"sample": "5%", "cutoff": "2024-03-01", "repurchase.windows": "[3, 9]", "ranker.skip": "none"}
    settings = update_settings(Settings(), overrides | {"rules.exclude_bought": "1", "memory_limit": "2GiB"})
    assert (settings.sample, settings.cutoff) == (0.05, date(2024, 3, 1))
    assert (settings.repurchase.windows, settings.ranker.skip) == ((3, 9), ())
    assert type(settings.rules.exclude_bought) is int
    assert parse_memory_size(settings.memory_limit) == 2**31


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recipee = 'popular'", "Did you mean 'recipe'?"),
        ("deny = 'no.txt'", "Did you mean rules.deny?"),
        ("[rules]\nk = 5", "Did you mean k?"),
        ("k = 0", "k must be a whole number from 1 to 1,000, not 0"),
        ("k = true", "k must be a whole number"),
        ("k = ", "line 1"),
        ("out = []", "out must be text"),
        ("out = 5", "out must be text"),
        ("[rules]\nmax_per = 1", "as in rules.max_per.NAME=VALUE"),
        ("memory_limit = 'lots'", "a size such as 4GB"),
        ("format = 2", "format version is 2"),
    ],
)
def test_invalid_file_error_names_the_file_and_the_cause(text, message):
    Path("hmrec.toml").write_text(text + "\n")
    printed = run_cli("build log.csv", status=2).stderr
    assert "hmrec.toml" in printed
    assert message in printed


def test_variable_keeps_its_type():
    Path("hmrec.toml").write_text('[vars]\nhero = "0706016001"\nfive = "5"\nflag = "true"\nweight = 5')
    assert load_settings(None).vars == {"hero": "0706016001", "five": "5", "flag": "true", "weight": 5}
    with open_project(assignments=["vars.hero=0108", "vars.five=5", "vars.flag=true", "vars.weight=.5"]) as shop:
        assert shop.settings.vars == {"hero": "0108", "five": 5, "flag": True, "weight": 0.5}
