# Everything is installed into $(VENV) from requirements.lock. It takes Python 3.14, make and a C compiler.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
TESTS ?=
BIN := $(VENV)/bin

.PHONY: demo test lint lock

demo: $(VENV)/installed
	$(BIN)/python examples/demo.py

test: $(VENV)/installed
	$(BIN)/pytest -n 2 --dist loadfile --durations 5 $(TESTS)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dask --group dev --universal \
		--python-version $(VERSION) --upgrade --no-header --no-annotate --output-file requirements.lock

$(VENV)/installed: requirements.lock pyproject.toml $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv
