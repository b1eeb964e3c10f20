PYTHON ?= python3
TORCH ?= auto
RASA ?= $(CURDIR)/.venv/rasa
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements/constraints.txt

.PHONY: run install test test-service lint system-packages check-deploy check-wheel check-image soak benchmark lock FORCE

run: .venv/.runtime
	$(BIN)/concierge serve $(if $(DB),--db "$(DB)")

install: .venv/.development

test: lint system-packages
	$(BIN)/pytest

# The HTTP API and the stores, without torch.
test-service: .venv/.testing
	-scripts/install-program redis-server redis
	$(BIN)/pytest tests/api tests/store

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests that need a missing program skip with the reason, except in CI, where they fail.
system-packages:
	-scripts/install-program redis-server redis
	-scripts/install-program chromium chromium
	-scripts/install-program wrk wrk

# Compose, Kubernetes and Prometheus, each checked by its own tools. Needs apt and micromamba.
check-deploy: install
	scripts/install-program redis-server redis
	scripts/install-deploy-tools "$(CURDIR)/.venv/deploy-tools"
	PATH="$(CURDIR)/.venv/deploy-tools/bin:$$PATH" $(BIN)/pytest tests/deploy/check_*.py

# The wheel and the git URL, each installed in a fresh environment without torch, and the wheel by pipx.
check-wheel: install
	$(BIN)/pytest tests/install/check_wheel.py

# The CPU image, built and run in a chroot, with no container engine. Needs Debian or Ubuntu, and root.
check-image: .venv/.testing
	scripts/install-program redis-server redis
	scripts/install-program buildah buildah
	scripts/install-program debootstrap debootstrap
	$(BIN)/pytest tests/install/check_image.py

# 10,000 turns over two replicas, while they, Redis and the booking system are killed and restarted.
soak: install
	scripts/install-program redis-server redis
	$(BIN)/python -m tests.soak --output results/soak.json --page docs/reliability.md

# Concierge beside a bare FastAPI route and Rasa, which RASA= leaves out. Needs CONCIERGE_DATA and a quiet machine.
benchmark: install
	scripts/install-program redis-server redis
	scripts/install-program wrk wrk
	$(if $(RASA),scripts/install-rasa "$(RASA)")
	$(BIN)/python -m benchmarks --output results/benchmark.json --page docs/performance.md \
		$(if $(RASA),--rasa "$(RASA)") $(OPTIONS)

lock: .venv/pyvenv.cfg
	$(BIN)/python scripts/lock.py

# Looked at every time, and touched only when it has to be made again.
.venv/pyvenv.cfg: FORCE
	@scripts/make-venv "$(PYTHON)"

.venv/.runtime: pyproject.toml requirements/constraints.txt .venv/pyvenv.cfg
	$(PIP_INSTALL) -e .
	touch $@

.venv/.testing: pyproject.toml requirements/constraints.txt .venv/pyvenv.cfg
	$(PIP_INSTALL) -e ".[dev]"
	touch $@ .venv/.runtime

.venv/.development: pyproject.toml requirements/constraints.txt .venv/pyvenv.cfg
	scripts/install-torch "$(TORCH)" $(PIP_INSTALL)
	$(PIP_INSTALL) -e ".[train,dev]"
	touch $@ .venv/.testing .venv/.runtime
