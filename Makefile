# hmrec runs on later Pythons too, but gensim and the benchmarks' implicit have no wheel for them.
# Name another with `make PYTHON=...`.
PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
RECTOOLS_PYTHON ?= python3.12
BIN = .venv/bin
# pip would take longer to byte-compile every module than to install it, so Python caches those that it imports.
PIP_INSTALL = $(BIN)/pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick system-packages lint format benchmark benchmark-accuracy

# If gensim cannot be compiled, the demo runs all the same and says how to add it.
demo: .venv/has-map
	@$(MAKE) --silent .venv/has-gensim || echo "Continuing without the recipe product2vec."
	$(BIN)/hmrec demo
	@echo "First put hmrec on your PATH with: . $(BIN)/activate"

# test-quick leaves out the tests marked `slow`. The files run in the order of their names, which ends with short ones.
test test-quick: system-packages .venv/has-dev .venv/has-gensim .venv/oldest-duckdb
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(if $(filter test-quick,$@),-m 'not slow')

system-packages:
	@scripts/install_system_packages.sh || echo "The tests that need those packages will be skipped."

lint: .venv/has-dev
	$(BIN)/ruff check . .ci
	$(BIN)/ruff format --check . .ci
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy --strict hmrec
	$(BIN)/python .ci/lint_sql.py lint sql

format: .venv/has-dev
	$(BIN)/ruff check --fix-only . .ci
	$(BIN)/ruff format . .ci
	$(BIN)/python .ci/lint_sql.py fix sql

benchmark: .venv/has-benchmark .venv/has-gensim
	$(BIN)/python benchmarks/speed.py

benchmark-accuracy: .venv/has-benchmark .venv/has-gensim .venv-rectools/has-rectools
	$(BIN)/python benchmarks/accuracy.py --data "$(HMREC_DATA)" --rectools .venv-rectools/bin/python

ifneq ($(filter benchmark-accuracy,$(MAKECMDGOALS)),)
ifeq ($(HMREC_DATA),)
$(error Set HMREC_DATA to the directory with the real logs; docs/accuracy.md says how to get them)
endif
endif

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-map: pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) --editable ".[map]"
	touch $@

.venv/has-dev .venv/has-benchmark: .venv/has-%: pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) --editable ".[map,$*]"
	touch $@ .venv/has-map

.venv/has-gensim: scripts/install_gensim.sh | .venv/has-map
	$< $(BIN)/python
	touch $@

# The manual names this version as the oldest that can use a published database.
.venv/oldest-duckdb: Makefile | $(BIN)/pip
	$(PIP_INSTALL) --upgrade --no-deps --target $@ duckdb==2.0.0
	touch $@

.venv-rectools/has-rectools: benchmarks/peers/rectools-requirements.txt
	$(RECTOOLS_PYTHON) -m venv .venv-rectools
	.venv-rectools/bin/pip install --quiet --requirement $<
	touch $@
