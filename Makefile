PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test test-long lint bench check-platforms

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

# Whether all that `make run` installs has a wheel for each platform. pip takes conditions such as "on Windows"
# from this machine, so what only Windows needs is named here.
PLATFORMS := intel-mac macos-13 apple-silicon linux-x64 linux-arm windows-x64
linux = $(foreach tag,manylinux2014 manylinux_2_24 manylinux_2_26 manylinux_2_27 manylinux_2_28,--platform $(tag)_$(1))
WHEELS_intel-mac := --platform macosx_13_0_x86_64
WHEELS_macos-13 := --platform macosx_13_0_arm64
WHEELS_apple-silicon := --platform macosx_14_0_arm64
WHEELS_linux-x64 := $(call linux,x86_64)
WHEELS_linux-arm := $(call linux,aarch64)
WHEELS_windows-x64 := --platform win_amd64 colorama pywin32 tzdata
PYTHON_VERSIONS ?= 3.11 3.12 3.13

check-platforms: $(PLATFORMS:%=check-platform-%)

check-platform-%: $(VENV)/.created
	@for version in $(PYTHON_VERSIONS); do \
		$(BIN)/python -m pip download --quiet --constraint constraints.txt --only-binary :all: \
			--dest build/wheels --python-version $$version $(WHEELS_$*) . || exit; \
		echo "$*, Python $$version: every package has a wheel"; \
	done

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make run PYTHON=python3.12")'
	@$(PYTHON) -c 'import platform, sys; mac, _, chip = platform.mac_ver(); sys.exit(bool(mac) and sys.version_info >= (3, 14) and (chip != "arm64" or int(mac.split(".")[0]) < 14) and "On this Mac, onnxruntime needs Python 3.13 or older. Try: make run PYTHON=python3.13")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.run: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/.run

include hosts.mk
