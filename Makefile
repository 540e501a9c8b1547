PYTHON ?= python3
BIN := .venv/bin
PIP ?= $(BIN)/python -m pip
INSTALL := $(PIP) install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test check lint bench bench-verdicts bench-metrics bench-numbers bench-harms bench-rollouts bench-estimates soak test-kubernetes test-mlflow test-lowest constraints libraries wheels

demo: .venv/.runtime
	$(BIN)/betawatch demo

# Each worker starts its own servers on ports of its own. Three keep two cores busy, since tests often wait for a server.
# Idle BLAS threads would spin in every process that it starts.
test: .venv/.development
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist loadfile $(ARGS)

check: lint
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.development .venv-peers/.installed
	$(BIN)/python -m benchmarks $(ARGS)

bench-verdicts: .venv/.development .venv-peers/.installed
	$(BIN)/python -m benchmarks.verdicts $(ARGS)

bench-numbers: .venv/.development
	$(BIN)/python -m benchmarks.verdicts_numbers $(ARGS)

bench-metrics: .venv/.development
	$(BIN)/python -m benchmarks.verdicts_metrics $(ARGS)

bench-harms: .venv/.development
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.harms $(ARGS)

bench-rollouts: .venv/.development
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.rollouts $(ARGS)

bench-estimates: .venv/.development .venv-nannyml/.installed
	$(BIN)/python -m benchmarks.estimates $(ARGS)

soak: .venv/.development
	SOAK=1 $(BIN)/pytest tests/faults --timeout 3600 -v -s --durations 0 $(ARGS)

# The Helm chart and the canary examples, against a Kubernetes API server on loopback. It needs micromamba and Go.
KUBERNETES_TOOLS ?= $(HOME)/.cache/betawatch/kubernetes
test-kubernetes: .venv/.development
	tests/packaging/kubernetes/tools.sh $(KUBERNETES_TOOLS)
	KUBERNETES_TOOLS=$(KUBERNETES_TOOLS) $(BIN)/pytest tests/packaging/kubernetes/checks.py $(ARGS)

# The MLflow receiver, against a real server on loopback. MLflow gets an environment of its own.
MLFLOW ?= .venv-mlflow/bin/mlflow
test-mlflow: .venv/.development $(MLFLOW)
	MLFLOW=$(abspath $(MLFLOW)) $(BIN)/pytest tests/rollouts/mlflow_checks.py --timeout 900 $(ARGS)

.venv-mlflow/bin/mlflow:
	$(PYTHON) -m venv .venv-mlflow
	.venv-mlflow/bin/python -m pip install --quiet --disable-pip-version-check mlflow

# The tests, on the lowest version of each dependency that pyproject.toml allows. Run it under Python 3.11.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet --disable-pip-version-check uv
	.venv-lowest/bin/uv pip compile --quiet --python .venv-lowest --resolution lowest-direct --no-deps pyproject.toml \
		--output-file .venv-lowest/lowest.txt
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest --constraint .venv-lowest/lowest.txt --editable '.[test]'
	.venv-lowest/bin/pytest -n 2 --dist loadfile $(ARGS)

# Pins what is installed. Run it under Python 3.11, the oldest supported, so that every version can install the pins.
constraints: .venv/.development
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

wheels: | $(BIN)/python
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist . ./client

# Replaces the dashboard's copies of Vue and of Plotly's smallest bundle. Only this target needs npm.
VUE := 3.5.48
PLOTLY := 4.2.0
LIBRARIES := betawatch/web/libraries
libraries:
	mkdir -p dist
	npm pack --silent --pack-destination dist vue@$(VUE) plotly.js-basic-dist-min@$(PLOTLY)
	tar -xOzf dist/vue-$(VUE).tgz package/dist/vue.runtime.global.prod.js > $(LIBRARIES)/vue.runtime.global.prod.js
	tar -xOzf dist/vue-$(VUE).tgz package/LICENSE > $(LIBRARIES)/vue.LICENSE
	tar -xOzf dist/plotly.js-basic-dist-min-$(PLOTLY).tgz package/plotly-basic.min.js > $(LIBRARIES)/plotly-basic.min.js
	tar -xOzf dist/plotly.js-basic-dist-min-$(PLOTLY).tgz package/LICENSE > $(LIBRARIES)/plotly.LICENSE

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[test,lint]'
	@touch .venv/.runtime $@

.venv-peers/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

.venv-nannyml/.installed: benchmarks/estimates_peer.txt
	$(PYTHON) -m venv .venv-nannyml
	.venv-nannyml/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
