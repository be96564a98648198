# The fault injector, which needs LD_PRELOAD and so Linux.

.PHONY: fault-injector
fault-injector: $(BUILD)/lib/inject.so
e2e-programs: $(if $(filter Linux,$(SYSTEM)),fault-injector)

# Never sanitized: it runs before the sanitizer is ready.
$(BUILD)/lib/inject.so: tests/faults/inject.c
	@mkdir -p $(@D)
	$(CC) $(FEATURES) -D_GNU_SOURCE -O2 -g -fPIC -shared $(WARNINGS) $< -ldl -o $@

tidy/tests/faults/inject.c: TIDY_FLAGS += -D_GNU_SOURCE
