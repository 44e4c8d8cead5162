# hermes-agent pins its dependencies and installs packages named `agent` and `tools`, so it lives apart.
HERMES_VENV ?= build/hermes
HERMES_AGENT := hermes-agent==0.19.0

.PHONY: test-hermes

test-hermes: $(VENV)/.run $(HERMES_VENV)/.installed
	MNEMON_GC="$(abspath $(BIN))/mnemon-gc" $(HERMES_VENV)/bin/python -P -m pytest \
		-c tests/hermes/pytest.ini --confcutdir tests/hermes tests/hermes

$(HERMES_VENV)/.installed: hermes.mk
	$(PYTHON) -m venv --clear $(HERMES_VENV)
	$(HERMES_VENV)/bin/python -m pip install --quiet --no-compile $(HERMES_AGENT) 'pytest>=8,<10'
	@touch $@
