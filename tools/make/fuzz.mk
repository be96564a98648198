# Fuzzing (docs/fuzzing.md). Each tests/fuzz/NAME.c is a target with the corpus corpus/NAME/.

FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_BUILD   := build/fuzz
FUZZ_SHARED   = $(call objects,$(addprefix tests/fuzz/support/,fuzz.c networks.c reports.c)) \
                $(AGENT_ARCHIVE) $(AGGREGATOR_ARCHIVE) $(COMMON_ARCHIVE)

# The tests replay the corpus with whatever compiler and sanitizer they use.
e2e-programs: $(addprefix $(BUILD)/bin/replay-,$(FUZZ_TARGETS))

$(BUILD)/bin/replay-%: $(call objects,tests/fuzz/%.c tests/fuzz/support/replay.c) $(FUZZ_SHARED)
	@mkdir -p $(@D)
	@$(LINK) $^ $(AGGREGATOR_LIBS) $(AGENT_LIBS) -o $@

$(BUILD)/bin/fuzz-%: $(call objects,tests/fuzz/%.c tests/fuzz/support/mutator.c) $(FUZZ_SHARED)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer $^ $(AGGREGATOR_LIBS) $(AGENT_LIBS) -o $@

.PHONY: fuzz fuzzers
fuzz fuzzers: TARGET ?= $(FUZZ_TARGETS)
fuzz: SECONDS ?= 60

fuzzers:
	$(if $(filter-out $(FUZZ_TARGETS),$(TARGET)),$(error TARGET is one of: $(FUZZ_TARGETS)))
	@tools/setup.sh build fuzz
	@$(MAKE) --no-print-directory CC=clang BUILD=$(FUZZ_BUILD) SANITIZE=address \
	    CFLAGS='-g -fsanitize=fuzzer-no-link' \
	    $(addprefix $(FUZZ_BUILD)/bin/fuzz-,$(TARGET))

fuzz: fuzzers ## fuzz each parser, or TARGET=NAME, for SECONDS=60 (needs clang)
	@for target in $(TARGET); do tools/fuzz.sh $(FUZZ_BUILD) $$target $(SECONDS) || exit 1; done
