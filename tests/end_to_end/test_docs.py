"""Runs the examples of the README and the manual, each page from top to bottom in its own directory.

    ```sh                 commands; each must exit with 0
    ```python             code; the blocks of one page share a namespace
    ```sql                queries on the page's last build; each must return rows
    ```text               the output of the block before it, if that ran; `...` matches any text
    ```text data=LOG      the same, but compared only in the run on the real log of that name
    ```LANG file=PATH     is written to PATH
    ```LANG no-run        is not run, and neither is a block of any other language

Every `hmrec` command line is parsed, whether or not it runs.

The directory starts with a small synthetic shop: `data/` with a catalogue and customers (ids such as a00 and c001),
its log alone as `orders.csv`, and the same log in Online Retail's layout as `online_retail/`. A page that mentions
`hmrec-demo/` also gets the data that `hmrec demo` writes.
"""

import io
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from contextlib import redirect_stdout
from datetime import date
from itertools import takewhile
from pathlib import Path

import click
import pytest
from shops import ARTICLES, LOG, LOG_CUTOFF, run_cli, write_csv, write_orders, write_shop

import hmrec
from hmrec import config
from hmrec.cli import main
from hmrec.config import load_settings, update_settings

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*) *(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
NEEDS_BASH = re.compile(r"""^(?!hmrec )|^hmrec shell|^(?:[^"'|<>&;$*]|"[^"$]*"|'[^']*')*[|<>&;$*]""")


def read_blocks(page):
    return CODE_BLOCK.findall((ROOT / page).read_text())


def write_synthetic_online_retail():
    stock_codes = {"a00": "85123A", "a01": "POST"}
    shift = LOG_CUTOFF - date(2011, 12, 10)
    rows = []
    for index, (customer, article, day) in enumerate(LOG):
        stock_code, customer_id = stock_codes.get(article, f"220{article[1:]}"), f"{12700 + int(customer[1:])}.0"
        rows.append((index // 2, stock_code, ARTICLES[article]["name"], 1, day - shift, 2.5, customer_id))
    write_csv(
        "online_retail/all.csv", "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID", rows
    )


def split_commands(script):
    lines = (re.sub(r"(^|\s+)# .*", "", line) for line in script.replace("\\\n", " ").splitlines())
    return [line for line in lines if line]


def run_commands(script):
    """Return stdout and stderr. Plain hmrec commands run in this process, which saves the imports."""
    commands = split_commands(script)
    if not any(map(NEEDS_BASH.search, commands)):
        return "".join(run_cli(command.removeprefix("hmrec ")).output for command in commands)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    process = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert process.returncode == 0, f"{script}\n{process.stdout}"
    return process.stdout


def run_block(language, source, namespace):
    """Return what the block printed, or None if blocks of `language` print nothing."""
    if language in ("sh", "bash", "shell"):
        return run_commands(source)
    if language == "python":
        with redirect_stdout(io.StringIO()) as output:
            exec(source, namespace)
        return output.getvalue()
    if language == "sql":
        for query in filter(str.strip, re.sub(r"--.*", "", source).split(";")):
            assert hmrec.Result().sql(query).fetchall(), query
    return None


def matches_output(expected, actual):
    """Return True if `expected` occurs in `actual` between whitespace. Runs of whitespace compare equal."""
    fragments = (re.escape(" ".join(fragment.split())) for fragment in expected.split("..."))
    return re.search(rf"(?<!\S){'.*?'.join(fragments)}(?!\S)", " ".join(actual.split())) is not None


def run_page(page, real_log=None):
    namespace, output = {}, None
    for language, marker, source in read_blocks(page):
        assert re.fullmatch(r"|no-run|(file|data)=\S+", marker), f"{page} has a block marked {marker!r}"
        if marker.startswith("file="):
            path = Path(marker.removeprefix("file="))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source)
        elif language != "text":
            output = None if marker else run_block(language, source, namespace)
        elif output is not None and marker in ("", f"data={real_log}"):
            assert matches_output(source, output), f"{page} shows\n{source}\nbut the output is\n{output}"


@pytest.mark.parametrize(
    ("expected", "is_match"),
    [("1  a01  0.5", True), ("rank ...\n...\n2 a02 ...", True), ("1 a01 0.6", False), ("2 a02 0.2", False)],
)
def test_output_matching(expected, is_match):
    assert matches_output(expected, "rank  id   score\n   1  a01  0.5\n   2  a02  0.25\n") == is_match


@pytest.mark.parametrize("page", PAGES)
def test_examples_run_and_print_what_the_page_shows(page, monkeypatch):
    """The ranker gets two training periods. By default a shop this small has up to 16, and each takes a second."""
    monkeypatch.setattr(
        config, "load_settings", lambda path: update_settings(load_settings(path), {"ranker.periods": 2})
    )
    write_shop(Path("data"))
    write_orders("orders.csv")
    write_synthetic_online_retail()
    if any("hmrec-demo/" in source and not marker for _, marker, source in read_blocks(page)):
        run_cli("demo --data-only")
    run_page(page)


@pytest.mark.parametrize("page", [page for page in PAGES if "data=online_retail" in (ROOT / page).read_text()])
def test_examples_print_what_the_page_shows_on_online_retail(page, real_logs):
    Path("online_retail").symlink_to(real_logs / "online_retail")
    run_page(page, "online_retail")


@pytest.mark.parametrize("page", PAGES)
def test_command_lines_parse(page):
    scripts = [source for language, _, source in read_blocks(page) if language in ("", "sh", "bash", "shell")]
    for line in split_commands("".join(scripts)):
        if line.startswith("hmrec "):
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            _, name, *arguments = takewhile(
                lambda word: word not in ("|", "||", "&&", ">", ">>", "<", "<<", ";"), lexer
            )
            command = main.commands[name]
            command.make_parser(click.Context(command, **command.context_settings)).parse_args(arguments)


def list_option_names(command):
    return [parameter.opts[0] for parameter in command.params if isinstance(parameter, click.Option)]


@pytest.mark.parametrize("name", main.commands)
def test_options_are_documented_with_their_command(name):
    """A section counts if it names the command. An option of more than three commands may be in any section."""
    manual = "\n".join((ROOT / page).read_text() for page in PAGES if page.startswith("docs/"))
    sections = re.split(r"^(?=## |# [A-Z])", manual, flags=re.MULTILINE)
    own_text = "".join(section for section in sections if re.search(rf"(hmrec |`|## ){name}\b", section))
    command_counts = Counter(option for command in main.commands.values() for option in list_option_names(command))
    assert f"hmrec {name}" in (ROOT / "docs/commands.md").read_text()
    for option in list_option_names(main.commands[name]):
        assert re.search(rf"{option}(?![\w-])", manual if command_counts[option] > 3 else own_text), option


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text()):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
