PYTHON ?= python3
BIN := .venv/bin

.PHONY: app test check docs bench

## Install, and open the workbench.
app: .venv/.app
	$(BIN)/lodmine app $(ARGS)

## Install, and run the tests. Those that lack a browser, Virtuoso or the real data sets are skipped.
test: .venv/.dev
	$(BIN)/pytest $(ARGS)

## Lint, and check the types and the import contract.
check: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

## Write docs/reference.md from the registries.
docs: .venv/.dev
	$(BIN)/python -m scripts.reference

## Install the peers, and time every part beside them. ARGS=--help lists the parts.
bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@ .venv/.app

# kgextension needs an old pandas, and pyRDF2Vec's pinned dependencies no longer install.
.venv/.bench: .venv/.dev
	$(BIN)/python -m pip install --editable ".[bench]"
	$(BIN)/python -m pip install --no-deps pyrdf2vec python-louvain
	$(PYTHON) -m venv .venv/kgextension
	.venv/kgextension/bin/python -m pip install kgextension pandas==1.5.3 "numpy<2"
	touch $@
