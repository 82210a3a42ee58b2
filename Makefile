PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

BENCH_VENV := $(VENV)-bench
BENCH_BIN := $(BENCH_VENV)/$(notdir $(BIN))
BENCHMARKS ?= commands end_to_end per_subset own_models fitted_models engine reading predicting cluster weka

.PHONY: demo test docs bench

demo: $(VENV)/.installed
	$(BIN)/swarmsift demo

test: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

docs: $(VENV)/.installed
	$(BIN)/python -m tests.options_page

bench: $(BENCH_VENV)/.installed
	for name in $(BENCHMARKS); do \
		env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE -u OPENBLAS_NUM_THREADS \
			$(BENCH_BIN)/python -m benchmarks.$$name || exit; \
	done

$(BENCH_VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(BENCH_VENV)
	$(BENCH_BIN)/python -m pip install --quiet --editable ".[bench]"
	touch $@

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-test: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[test]"
# The reference for Cox models. It would hold scikit-learn back a release, and those models run on the latest.
	$(BIN)/python -m pip install --quiet --no-deps scikit-survival
	touch $@
