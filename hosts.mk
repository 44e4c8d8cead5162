# Tests under the real hosts, each in an environment of its own.
# hermes-agent pins its dependencies, and installs packages named `agent` and `tools`.
HERMES_VENV ?= build/hermes
HERMES_AGENT := 'hermes-agent[mcp]==0.19.0'
LIBREFANG_VENV ?= build/librefang
LIBREFANG := librefang==2026.10.16
# Where we may make a network namespace, a host under test can reach nothing but its mocks.
LOOPBACK_ONLY = $(if $(shell unshare --net ip link set lo up 2>/dev/null && echo yes), \
	unshare --net sh -c 'ip link set lo up && exec "$$@"' -)

.PHONY: test-hermes test-librefang

test-hermes: $(VENV)/.run $(HERMES_VENV)/.installed
	MNEMON_GC="$(abspath $(BIN))/mnemon-gc" $(LOOPBACK_ONLY) $(HERMES_VENV)/bin/python -P -m pytest \
		-c tests/hermes/pytest.ini --confcutdir tests/hermes tests/hermes $(ARGS)

test-librefang: $(VENV)/.dev $(LIBREFANG_VENV)/.installed
	LIBREFANG="$(abspath $(LIBREFANG_VENV))/bin/librefang" $(LOOPBACK_ONLY) $(BIN)/python -m pytest \
		tests/librefang/in_librefang.py $(ARGS)

$(HERMES_VENV)/.installed: hosts.mk
	$(PYTHON) -m venv --clear $(HERMES_VENV)
	$(HERMES_VENV)/bin/python -m pip install --quiet --no-compile $(HERMES_AGENT) 'pytest>=8,<10'
	@touch $@

$(LIBREFANG_VENV)/.installed: hosts.mk
	$(PYTHON) -m venv --clear $(LIBREFANG_VENV)
	$(LIBREFANG_VENV)/bin/python -m pip install --quiet $(LIBREFANG)
	@touch $@
