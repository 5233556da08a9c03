PYTHON ?= python3
PY := .venv/bin/python
READY := .venv/ready
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)

.PHONY: lab test lint bench outputs

# Open the course. --allow-root is for containers; Jupyter's token stays on.
lab: $(READY)
	$(PY) -m jupyterlab --allow-root --ServerApp.root_dir=. notebooks/00_start_here.ipynb $(LAB_FLAGS)

test: $(READY)
	$(PY) -m pytest

lint: $(READY)
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

bench: $(READY)
	$(PY) -m benchmarks.svm
	$(PY) -m benchmarks.hmm
	$(PY) -m benchmarks.tree
	$(PY) -m benchmarks.ensemble
	$(PY) -m benchmarks.neighbors
	$(PY) -m benchmarks.linear_model
	$(PY) -m benchmarks.naive_bayes
	$(PY) -m benchmarks.growth
	$(PY) -m benchmarks.sliders
	$(PY) -m benchmarks.waiting

# Run the notebooks and store their outputs. Their cells are left as they are.
outputs: $(READY)
	$(PY) -m tools.refresh $(NOTEBOOKS)

# Move .venv to the newest dependencies. To return to the lock file, delete .venv.
.PHONY: newest
newest: $(READY)
	$(PY) -m pip install --disable-pip-version-check --upgrade --upgrade-strategy eager -e ".[dev]"

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) tools/check_python.py
	$(PYTHON) -m venv --clear .venv
	$(PY) -m pip install --quiet --disable-pip-version-check -r requirements.lock -e .
	@touch $@
