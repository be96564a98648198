# The fault injector, which needs LD_PRELOAD and so Linux, and a driver for the agent's save.

.PHONY: fault-injector finish-driver
fault-injector: $(BUILD)/lib/inject.so
finish-driver: $(BUILD)/bin/finish-driver
e2e-programs: finish-driver $(if $(filter Linux,$(SYSTEM)),fault-injector)

# Never sanitized: it runs before the sanitizer is ready.
$(BUILD)/lib/inject.so: tests/faults/inject.c
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(FEATURES) -D_GNU_SOURCE -O2 -g -fPIC -shared $(WARNINGS) $< -ldl -o $@

$(BUILD)/bin/finish-driver: $(call objects,tests/faults/finish_driver.c) \
                              $(AGENT_ARCHIVE) $(COMMON_ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $^ $(AGENT_LIBS) -o $@

tidy/tests/faults/inject.c: TIDY_FLAGS += -D_GNU_SOURCE
