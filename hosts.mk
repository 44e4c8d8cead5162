# Tests under the real hosts, each in an environment of its own.
# hermes-agent pins its dependencies, and installs packages named `agent` and `tools`.
HERMES_VENV ?= build/hermes
HERMES_AGENT := 'hermes-agent[mcp]==0.19.0'
LIBREFANG_VENV ?= build/librefang
LIBREFANG := librefang==2026.10.16
NODE_HOSTS ?= build/node
NODE_PACKAGES := dsh-mnemon@0.5.13 dsh-mnemon-source-runtime@0.5.8 @modelcontextprotocol/server-memory@2026.8.31
# Where we may make a network namespace, a host under test can reach nothing but its mocks.
LOOPBACK_ONLY = $(if $(shell unshare --net ip link set lo up 2>/dev/null && echo yes), \
	unshare --net sh -c 'ip link set lo up && exec "$$@"' -)

.PHONY: test-hermes test-librefang test-node node-hosts

test-hermes: $(VENV)/.run $(HERMES_VENV)/.installed
	MNEMON_GC="$(abspath $(BIN))/mnemon-gc" $(LOOPBACK_ONLY) $(HERMES_VENV)/bin/python -P -m pytest \
		-c tests/hermes/pytest.ini --confcutdir tests/hermes tests/hermes $(ARGS)

test-librefang: $(VENV)/.dev $(LIBREFANG_VENV)/.installed
	LIBREFANG="$(abspath $(LIBREFANG_VENV))/bin/librefang" $(LOOPBACK_ONLY) $(BIN)/python -m pytest \
		tests/librefang/in_librefang.py $(ARGS)

test-node: $(VENV)/.dev node-hosts
	NODE_HOSTS="$(abspath $(NODE_HOSTS))" $(LOOPBACK_ONLY) $(BIN)/python -m pytest \
		tests/node/in_dsh.py tests/node/in_memory_server.py $(ARGS)

# Without npm there is nothing to install, and the tests say that they were skipped.
node-hosts: $(if $(shell command -v npm),$(NODE_HOSTS)/.installed)

$(HERMES_VENV)/.installed: hosts.mk
	$(PYTHON) -m venv --clear $(HERMES_VENV)
	$(HERMES_VENV)/bin/python -m pip install --quiet --no-compile $(HERMES_AGENT) 'pytest>=8,<10'
	@touch $@

$(LIBREFANG_VENV)/.installed: hosts.mk
	$(PYTHON) -m venv --clear $(LIBREFANG_VENV)
	$(LIBREFANG_VENV)/bin/python -m pip install --quiet $(LIBREFANG)
	@touch $@

# DSH's peer dependencies are the rest of DSH, which its runtime source does without.
$(NODE_HOSTS)/.installed: hosts.mk
	rm -rf $(NODE_HOSTS)/node_modules
	npm install --prefix $(NODE_HOSTS) --loglevel error --no-save --no-package-lock --no-audit --no-fund \
		--ignore-scripts --legacy-peer-deps $(NODE_PACKAGES)
	@touch $@
