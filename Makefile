# Each target makes its own environment, so a fresh clone needs only Python 3.11+ and make.
PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint
.PRECIOUS: .venv-%/installed

demo: .venv-demo/installed
	.venv-demo/$(BIN)/topoi demo

test: .venv-test/installed
	.venv-test/$(BIN)/python -m pytest -n 2 --dist loadfile
	NUMBA_BOUNDSCHECK=1 .venv-test/$(BIN)/python -m pytest -n 2 --dist loadfile \
		tests/inference --ignore tests/inference/test_cluster.py

lint: .venv-lint/installed
	.venv-lint/$(BIN)/ruff check .
	.venv-lint/$(BIN)/ruff format --check .
	.venv-lint/$(BIN)/mypy
	.venv-lint/$(BIN)/lint-imports

.venv-%/installed: pyproject.toml
	$(PYTHON) -m venv .venv-$*
	.venv-$*/$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
