PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test lint setup

verify: setup ## Run the catalogue on the three pinned CLIs, and print the table
	$(BIN)/clivet run $(ARGS)

test: setup ## Run the project's own tests
	$(BIN)/clivet install
	$(BIN)/pytest -n auto $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/mypy --platform darwin
	$(BIN)/lint-imports

setup: .venv/installed

.venv/installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt -e .
	touch $@
