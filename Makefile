# Needs only Python 3.11+ and make. Every path is relative, so the folder may have any name.
PYTHON ?= $(shell for name in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
UV := $(BIN)/python -m uv --system-certs
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --compile-bytecode
COMPILE := $(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock"

.PHONY: run test bench screenshots lock

run: .venv/.installed
	$(BIN)/evalcore $(ARGS)

test: .venv/.installed-dev
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m mypy
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/.installed-dev
	$(BIN)/python -m tests.screenshots

# Keeps the pins that still fit pyproject.toml; ARGS=--upgrade takes the newest.
lock: .venv/.created
	$(COMPILE) $(ARGS) pyproject.toml --output-file requirements.txt
	$(COMPILE) $(ARGS) --group dev --constraints requirements.txt --output-file requirements-dev.txt

.venv/.created:
	@test -n "$(PYTHON)" || { echo "No Python 3.11 or newer was found. Install one, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	"$(PYTHON)" -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==0.14.0
	@touch $@

.venv/.installed: requirements.txt pyproject.toml .venv/.created
	@echo "Installing the pinned packages into .venv"
	@$(INSTALL) --requirements requirements.txt --editable .
	@touch $@

.venv/.installed-dev: requirements-dev.txt .venv/.installed
	@echo "Installing the test tools into .venv"
	@$(INSTALL) --requirements requirements-dev.txt
	@touch $@
