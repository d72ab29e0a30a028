# The environment for development. The judge itself needs none of this: run `python judge.py`.
# The system's Python is optimised. The tests take longer on one that a version manager compiled.
SYSTEM_PYTHON = $(shell /usr/bin/python3 -c 'import ensurepip, tomllib' 2>/dev/null && echo /usr/bin/python3)
PYTHON ?= $(or $(SYSTEM_PYTHON),python3)
VENV ?= .venv-dev
EXTRAS ?= test verify cluster lint
# Arguments for pytest, as in `make test TESTS=tests/input_spec`.
TESTS ?=

# One worker for each core that this process may use.
PYTEST = $(VENV)/bin/python -m pytest -n auto --dist worksteal

LIST_REQUIREMENTS = import sys, tomllib; \
    project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
    extras = [project["optional-dependencies"][name] for name in sys.argv[1:]]; \
    print(*sum(extras, project["dependencies"]), sep="\n")

.PHONY: test test-long lint setup

test: setup
	$(PYTEST) $(TESTS)

test-long: setup
	$(PYTEST) -m long --timeout 3600 $(TESTS)

lint: setup
	$(VENV)/bin/python -m ruff check
	$(VENV)/bin/python -m ruff format --check
	$(VENV)/bin/python -m mypy
	$(VENV)/bin/lint-imports

setup: $(VENV)/requirements.txt

# Only the dependencies go in. The tests import the package from the checkout, and solutions that
# run on this Python must not find it on their path.
$(VENV)/requirements.txt: pyproject.toml
	$(VENV)/bin/python -c 'import pip' 2>/dev/null || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -c '$(LIST_REQUIREMENTS)' $(EXTRAS) > $@.new
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check -r $@.new
	mv $@.new $@
