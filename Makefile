# Each target makes its own virtual environment under .venvs/, with venv and pip.

PYTHON ?= python3

# The release of PyTorch that the layers are tested and timed on. The extra itself takes 2.11 and up.
TORCH ?= torch==2.13.0

.PHONY: demo test test-nn lint test-wheel test-browser bench reproduce
.SECONDARY:

demo: .venvs/demo/ready
	.venvs/demo/bin/hopfield demo

test: .venvs/test/ready
	.venvs/test/bin/pytest --numprocesses auto --maxprocesses 4

# The PyTorch layers, with their docstrings, page and example. `make test` leaves them out.
test-nn: .venvs/test-nn/ready
	.venvs/test-nn/bin/pytest tests/nn

lint: .venvs/lint/ready
	.venvs/lint/bin/ruff check .
	.venvs/lint/bin/ruff format --check .
	.venvs/lint/bin/mypy --strict src
	.venvs/lint/bin/lint-imports

# The main job from a built wheel: first with no extra, and outside the checkout.
test-wheel:
	rm -rf dist .venvs/wheel
	$(PYTHON) -m venv .venvs/wheel
	.venvs/wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist .
	.venvs/wheel/bin/pip install --quiet dist/*.whl
	PATH="$(CURDIR)/.venvs/wheel/bin:$$PATH" sh tests/installed.sh

test-browser: test-wheel
	.venvs/wheel/bin/pip install --quiet "$$(echo dist/*.whl)[play,dask,dimod,sklearn,browser]"
	PATH="$(CURDIR)/.venvs/wheel/bin:$$PATH" sh tests/installed.sh
	.venvs/wheel/bin/pytest tests/browser

# `make bench TOPICS="recall dense"` measures only those sections of benchmarks/results.md.
bench: .venvs/bench/ready
	.venvs/bench/bin/python -m benchmarks $(TOPICS)

reproduce: .venvs/demo/ready
	.venvs/demo/bin/python -m benchmarks.reproduce

.venvs/%/ready: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --editable ".$(if $(filter-out demo,$*),[$*])" \
		$(if $(filter test-nn lint bench,$*),"$(TORCH)")
	touch $@
