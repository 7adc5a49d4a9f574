PYTHON ?= python3
BIN := .venv/bin
CORPORA ?= ../shared/corpora
FUZZ_SECONDS ?= 120
MODEL ?= models/rolecall_models/bundled

train_splits = $(1:%=$(CORPORA)/%/train.events.jsonl.gz)

.PHONY: demo test lint soak fuzz bench model

demo: .venv/.installed
	$(BIN)/rolecall replay examples/talk-show.jsonl

test: .venv/.installed-dev
	$(BIN)/pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

soak: .venv/.installed-dev
	$(BIN)/pytest -m soak tests/streams/live

fuzz: .venv/.installed-dev
	$(BIN)/python -m tests.streams.readers.fuzz -max_total_time=$(FUZZ_SECONDS)

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(CORPORA)

model: .venv/.installed
	$(BIN)/rolecall train $(call train_splits,*) $(addprefix --labels ,$(wildcard models/labels/*.jsonl)) \
		--news $(CORPORA)/news_en/text.txt.gz --news $(CORPORA)/news_zh/text.txt.gz \
		--topics 64 --from-scratch --folds 0 --seed 0 --name bundled --out $(MODEL) --overwrite

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed
