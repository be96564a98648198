# How often the statistics are right, under invented noise (docs/compare.md).

SIMULATION := $(BUILD)/bin/simulation
TRIALS     ?= 2000

.PHONY: simulate
e2e-programs: $(SIMULATION)

simulate: $(SIMULATION) ## print the error rates of the statistics under invented noise
	$(SIMULATION) $(TRIALS)

$(SIMULATION): $(call objects,$(call files,tests/simulation,*.c)) $(AGGREGATOR_ARCHIVE) $(COMMON_ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(AGGREGATOR_LIBS) -o $@
