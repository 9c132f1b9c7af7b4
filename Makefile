PYTHON ?= python3
BIN := .venv/bin
BENCH ?= chapter disk memory rewrites books reading studio manuscripts graph

.PHONY: messages demo test check bench docs published

demo: .venv/installed
	$(BIN)/inkgate demo $(ARGS)

# The tests start many processes, which should not each compile the project. Some wait, so two cores take three workers.
test: .venv/installed
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -ra -n 3 --dist worksteal $(ARGS)

check: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

bench: .venv/installed
	books=$$(mktemp -d); missed=0; for name in $(BENCH); do \
		BENCH_BOOKS=$${BENCH_BOOKS:-$$books} $(BIN)/python -m evals.benchmarks.$$name || missed=1; \
	done; rm -rf "$$books"; exit $$missed

docs: .venv/installed
	$(BIN)/python -m inkgate.cli.reference > docs/commands.md

# Makes a finished run, given by its folder, the result that ships: its scores, its stories and the judge's reasons.
published: .venv/installed
	$(BIN)/inkgate eval report "$(RUN)"
	cp "$(RUN)/result.json" evals/baseline.json
	$(BIN)/pytest -q tests/evals/test_baseline.py

# Gathers the code's messages into the Chinese catalogue, and compiles it. Run it again after translating the new ones.
messages: .venv/installed
	$(BIN)/pybabel -q extract -F pyproject.toml --no-location --sort-output --project Inkgate -o .venv/inkgate.pot \
		inkgate evals workers workflows activities novel_store manuscripts schemas
	$(BIN)/pybabel -q update -D inkgate -d schemas/locale -i .venv/inkgate.pot -w 120 \
		--no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date
	$(BIN)/pybabel -q compile -D inkgate -d schemas/locale

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@
