# Everything but Go is fetched on first use, into the user's cache.
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/compressor
OPENCLAW_VERSION := 2026.9.6
CODEX_VERSION := 2026.9.5
CLAUDE_CODE_VERSION := 2.1.358
PACKAGE := build/compressor.tgz
# The folder with the yardstick and its corpus, which only the benchmarks need.
SHARED ?= ../shared

SHELL := bash
export PATH := $(CACHE)/tools/bin:$(PATH)
export CGO_ENABLED := 0
# A cache that checkouts share makes the linter report files of another.
export GOLANGCI_LINT_CACHE := $(CURDIR)/build/lint-cache
export SHARED
export OPENCLAW_DIR ?= $(CACHE)/openclaw-$(OPENCLAW_VERSION)/node_modules/openclaw
export CODEX_DIR ?= $(CACHE)/codex-$(CODEX_VERSION)
export CLAUDE_CODE_DIR ?= $(CACHE)/claude-code-$(CLAUDE_CODE_VERSION)
SETUP := scripts/setup.sh "$(CACHE)"
YARDSTICK := "$(SHARED)/yardstick/run"
SPEED := $(YARDSTICK) speed "$(SHARED)/corpus/agent" "$(SHARED)/corpus/beam"
WORDS_ONLY := COMPRESSOR_BENCH_SETTINGS='{"model":"off"}'

.PHONY: build package release install test lint test-go test-race test-plugin test-e2e bench bench-clearing bench-gateway soak demo clean models go node openclaw runtimes chromium promtool
.NOTPARALLEL:

# bin/compressor and dist/index.js.
build: go node_modules/.package-lock.json
	npm run --silent build

# The archive that `openclaw plugins install` takes.
package: build
	mkdir -p build
	node scripts/release.ts $(PACKAGE)

# A package for each platform, one for all of them, and their checksums.
release: build
	rm -rf build/release
	node scripts/release.ts build/release

# Installs into the user's own OpenClaw.
install: package
	scripts/install.sh $(PACKAGE)

test: lint test-go test-race test-plugin test-e2e

lint: go node_modules/.package-lock.json
	@$(SETUP) golangci-lint
	@$(SETUP) actionlint
	actionlint .github/workflows/*.yml
	golangci-lint run
	npm run --silent lint
	npm run --silent typecheck
	npm run --silent typecheck -- --project e2e
	scripts/check-generated.sh

test-go: models
	go test ./...

# The race detector needs a C compiler and slows SQLite tenfold, so it gets the tests that share state between goroutines.
test-race: models
	CGO_ENABLED=1 go test -race ./sidecar ./gist ./internal/parallel ./internal/notes
	CGO_ENABLED=1 go test -race ./internal/engine -run 'TwoEngines|ManyWriters|WhileTurnsGoOn|Meaning|Vectors'

test-plugin: build
	npm test

test-e2e: package openclaw runtimes chromium promtool
	node --test --test-concurrency=2 --test-reporter=spec "e2e/*.test.ts"

bench: build
	@test -x $(YARDSTICK) || { echo "No yardstick in $(SHARED): set SHARED to the folder that has it." >&2; exit 1; }
	bin/compressor model fetch all-MiniLM-L6-v2
	for corpus in locomo beam memdaily; do \
		$(YARDSTICK) recall "$(SHARED)/corpus/$$corpus" --engine bm25 --engine bench/engine.mjs || exit; \
	done
	$(YARDSTICK) recall "$(SHARED)/corpus/wishes" --budget 2048 --engine bm25 --engine bench/engine.mjs
	for category in stated implied rule; do \
		$(YARDSTICK) recall "$(SHARED)/corpus/assistant" --budget 170000 --category $$category --engine bench/engine.mjs || exit; \
	done
	for corpus in agent assistant locomo beam; do \
		$(YARDSTICK) agent "$(SHARED)/corpus/$$corpus" --engine summarise --engine bench/engine.mjs || exit; \
	done
	$(WORDS_ONLY) $(SPEED) --messages 10000 --engine bm25 --engine bench/engine.mjs
	$(WORDS_ONLY) $(SPEED) --messages 100000 --engine bench/engine.mjs
	$(SPEED) --messages 100000 --engine bench/engine.mjs
	$(WORDS_ONLY) node bench/latency.mjs
	go test -p 1 -run '^$$' -bench . -benchmem ./...

# Three recorded sessions through a real Gateway, on each engine and at four providers' prices.
bench-gateway: package openclaw
	node bench/gateway.ts "$(SHARED)"/corpus/agent/{769ddf2969b6,258c7280,63095cc2fdae}.session.jsonl

# The time that clearing takes, and turns of 300 reads in a real Gateway.
bench-clearing: package openclaw
	node bench/clearing.ts

soak: build
	node bench/soak.ts

demo: package openclaw
	@node e2e/demo.ts

clean:
	rm -rf bin build dist

# The tests that need a model are skipped if it cannot be downloaded.
models: go
	-go run ./cmd/compressor model fetch all-MiniLM-L6-v2
	-go run ./cmd/compressor model fetch paraphrase-multilingual-MiniLM-L12-v2

go node chromium promtool:
	@$(SETUP) $@

openclaw: node
	@$(SETUP) openclaw $(OPENCLAW_VERSION)

runtimes: node
	@$(SETUP) codex $(CODEX_VERSION)
	@$(SETUP) claude-code $(CLAUDE_CODE_VERSION)

node_modules/.package-lock.json: package-lock.json | node
	npm ci --no-audit --no-fund
