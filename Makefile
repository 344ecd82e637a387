PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
DEV_INSTALLED := $(VENV)/.dev-installed

.PHONY: install demo test test-all lint configs

install: $(INSTALLED)

demo: $(INSTALLED)
	@$(BIN)/eventx show assets/examples

test: $(DEV_INSTALLED)
	$(BIN)/pytest -m "not slow"

# Also needs Chromium on PATH, and zh_core_web_sm: see docs/architecture.md.
test-all: $(DEV_INSTALLED)
	$(BIN)/pip install -q -e ".[ltp,ray,recipe]" "spacy-pkuseg>=1"
	$(BIN)/python -c "import zh_core_web_sm" 2>/dev/null || $(BIN)/python -m spacy download zh_core_web_sm
	$(BIN)/pytest

configs: $(INSTALLED)
	$(BIN)/python scripts/make_configs.py configs/variants.yml pipelines/zh_eventx/configs/variants.yml

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(INSTALLED): setup.cfg pipelines/zh_eventx/setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python scripts/install_cpu_torch.py
	$(BIN)/pip install -q -e . -e ./pipelines/zh_eventx
	@touch $@

$(DEV_INSTALLED): $(INSTALLED)
	$(BIN)/pip install -q -e ".[dev]"
	@touch $@
