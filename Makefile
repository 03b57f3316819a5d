# Needs only Python 3.11+ and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile

.PHONY: run test drill lint

run: .venv/installed
	$(BIN)/ontonet serve --demo

test: .venv/installed-test
	$(PYTEST)

drill: .venv/installed-test
	$(PYTEST) -m drill

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Ontonet needs Python 3.11+: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Ontonet into .venv"
	$(INSTALL) --editable .
	@touch $@

.venv/installed-test: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Ontonet and its test tools into .venv"
	$(INSTALL) --editable '.[test]'
	@touch $@ .venv/installed
