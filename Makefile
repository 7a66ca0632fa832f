PYTHON ?= python3
BIN = .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: picture test lint samples docs

picture: .venv/installed
	$(BIN)/levelc build arena --seed 7 -o arena.png

# The tests start hundreds of processes, each of which would otherwise compile the sources
# where PYTHONDONTWRITEBYTECODE is set.
test: .venv/installed-dev
	$(BIN)/python -m compileall -q levelc
	$(BIN)/python -m pytest -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/installed-dev
	$(BIN)/python docs/make_index.py
	$(BIN)/sphinx-build --quiet --fail-on-warning docs site

samples: .venv/installed
	$(BIN)/python samples/rebuild.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -e '.[studio,lsp]'
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@
