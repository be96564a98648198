# The benchmarks (docs/performance.md). CI builds and lints them, and times nothing.

BENCH_SIZE  ?= 100000
BENCH_RUNS  ?= 3
BENCH_DIR   ?=
BENCH_PARTS := fleet ingest uploads table samples scale reads worst agent models

BENCH_HELPER := $(BUILD)/bin/bench-helper

.PHONY: bench bench-programs $(addprefix bench-,$(BENCH_PARTS))
e2e-programs: $(if $(filter Linux,$(SYSTEM)),$(BENCH_HELPER))
bench-programs: all virtual-mac $(BENCH_HELPER)

$(BENCH_HELPER): $(call objects,$(call files,tests/bench/helper,*.c)) \
                 $(AGGREGATOR_ARCHIVE) $(AGENT_ARCHIVE) $(COMMON_ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(AGGREGATOR_LIBS) $(AGENT_LIBS) -o $@

define run_bench
	@tools/setup.sh build bench
	@$(MAKE) --no-print-directory -j$(JOBS) bench-programs
	@ANEFLEET_BUILD=$(abspath $(BUILD)) $(PYTHON) -B tests/bench/main.py --size $(BENCH_SIZE) \
	    --runs $(BENCH_RUNS) $(if $(BENCH_DIR),--dir "$(BENCH_DIR)") $(1)
endef

bench: ## measure speed beside baselines: [BENCH_SIZE=N] [BENCH_RUNS=N] [BENCH_DIR=DIR]
	$(call run_bench,)

$(addprefix bench-,$(BENCH_PARTS)): bench-%:
	$(call run_bench,$*)
