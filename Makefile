PYTHON ?= python3
BIN := .venv/bin
AXE := .venv/node_modules/axe-core
OXLINT := npx --yes oxlint@1.100.0

.PHONY: start test lint bench

start: .venv/course-installed
	$(BIN)/graphstep start

test: .venv/tools-installed | $(AXE)
	$(BIN)/python -m pytest -n auto --dist worksteal

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check course autograder tests tools
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(OXLINT) --deny-warnings course

bench: .venv/tools-installed
	$(BIN)/python -m tests.benchmarks $(ONLY)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' \
		|| { echo 'Graphstep needs Python 3.11 to 3.14. Name one: make PYTHON=python3.14'; exit 1; }
	$(PYTHON) -m venv .venv

# Without npm, the accessibility tests are skipped.
$(AXE): | $(BIN)/python
	-npm install --prefix .venv --no-save --no-audit --no-fund axe-core@4.14.1

.venv/course-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

.venv/tools-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@ .venv/course-installed
