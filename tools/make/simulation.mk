# How often the statistics are right, under invented or recorded noise (docs/error-rates.md).
# CALLS=FILE adds the streams of a file of recorded calls; PARTS="fleets battery" narrows it.

SIMULATION := $(BUILD)/bin/simulation
TRIALS     ?= 2000

.PHONY: simulate
e2e-programs: $(SIMULATION)

simulate: $(SIMULATION) ## print the error rates of the statistics under simulated noise
	$(SIMULATION) $(if $(CALLS),-c '$(CALLS)') $(TRIALS) $(PARTS)

$(SIMULATION): $(call objects,$(call files,tests/simulation tests/virtual-mac/recording,*.c)) \
               $(AGGREGATOR_ARCHIVE) $(COMMON_ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(AGGREGATOR_LIBS) -o $@
