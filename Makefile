PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test test-long lint bench

run: $(VENV)/.run
	@$(BIN)/mnemon-gc serve $(ARGS)

test: lint
	@# Tests start the command hundreds of times, and some machines forbid Python to cache bytecode itself.
	$(BIN)/python -m compileall -q webapp
	@# The workers fill every core already, so more threads would only spin.
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

test-long: $(VENV)/.dev
	LONG_FAULTS=1 $(BIN)/python -m pytest --numprocesses auto tests/faults $(ARGS)

bench: $(VENV)/.dev
	$(BIN)/python -m compileall -q webapp
	$(BIN)/python -m bench.scale $(ARGS)
	$(BIN)/python -m bench.locks

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make run PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.run: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/.run

include hermes.mk
