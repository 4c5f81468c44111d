PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

RECORDED := claude claude@2.1.296 claude@2.1.327 codex codex@0.162.1 codex@0.168.0 grok grok@1.0.5
RECORD := $(BIN)/clivet run $(RECORDED:%=--cli %) --missing --evidence reports/evidence
PAGE := --evidence reports/evidence --out docs/tested-versions.md

.PHONY: verify test quick lint check tools evidence sabotage steady live-local setup

verify: setup ## Run the catalogue on the three pinned CLIs, and print the table
	$(BIN)/clivet run $(ARGS)

test: tools ## Run the project's own tests
	$(BIN)/clivet install
	$(BIN)/pytest -n auto $(ARGS)

quick: check ## Lint, and run the tests that need no CLI build and no network
	$(BIN)/pytest -q -n auto -m 'not real_cli' $(ARGS)

lint: check ## Also check the types for Windows and macOS
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin

check: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	npm run --silent lint

evidence: setup ## Record what reports/evidence lacks, and render the page. Exit 5 means nothing did
	$(RECORD) $(ARGS) || [ $$? = 5 ]
	$(RECORD) --via terminal scenarios/lifecycle/steer.yaml scenarios/lifecycle/stop.yaml || [ $$? = 5 ]
	$(BIN)/clivet report $(PAGE)

sabotage: setup ## Break a copy of the runtime in ten ways. The catalogue must notice each
	$(BIN)/python -m tests.sabotage

steady: setup ## Run the catalogue ten times on busy cores. The verdicts must not change
	$(BIN)/python -m tests.steady $(ARGS)

live-local: setup ## Run the live path against a tiny real model on llama.cpp. It takes minutes
	$(BIN)/python -m tests.live_local $(ARGS)

setup: .venv/installed

tools: setup node_modules/.installed

node_modules/.installed: package.json
	npm install --silent --no-audit --no-fund
	touch $@

.venv/installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(PIP) pip==26.3.1 # Before 25.2, the script that it writes slows each `dispatch` call.
	$(PIP) -r requirements-dev.txt -e .
	touch $@
