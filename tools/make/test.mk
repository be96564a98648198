# Unit and end-to-end tests. K=EXPRESSION narrows the end-to-end ones.

# Debian installs Python modules for its own interpreter alone; a Mac gets them in build/venv.
PYTHON ?= $(if $(filter Darwin,$(SYSTEM)),build/venv/bin/python3,/usr/bin/python3)

# Criterion's macros do not pass the product's warnings.
TEST_WARNINGS := -Wall -Wextra -Werror -Wno-unused-result -Wno-missing-field-initializers
UNIT_SUITES   := common agent aggregator
UNIT_PROGRAMS := $(foreach suite,$(UNIT_SUITES),\
                   $(if $(wildcard tests/unit/$(suite)/*.c),$(BUILD)/bin/unit-$(suite)))

# What the end-to-end tests run. Other files in tools/make/ add their helpers with `e2e-programs:`.
.PHONY: test unit e2e e2e-programs $(addprefix unit-,$(UNIT_SUITES))
e2e-programs: all $(if $(filter Linux,$(SYSTEM)),virtual-mac)

test: ## install what is missing, then run the unit and end-to-end tests
	@tools/setup.sh build test
	@$(MAKE) --no-print-directory -j$(JOBS) $(UNIT_PROGRAMS) e2e-programs
	@$(MAKE) --no-print-directory unit e2e

# Criterion exits 0 after a leak unless the sanitizer aborts.
RUN_UNIT := ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1

unit: $(UNIT_PROGRAMS) ## run the unit tests
	@for program in $^; do echo $$program; $(RUN_UNIT) $$program --timeout 300 || exit 1; done

$(addprefix unit-,$(UNIT_SUITES)): unit-%: $(BUILD)/bin/unit-%
	@$(RUN_UNIT) $< --timeout 300

# One worker more than there are cores, since many tests wait.
e2e: e2e-programs ## run the end-to-end tests
	ANEFLEET_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -n $$(($(JOBS) + 1)) tests/e2e \
	    $(if $(K),-k '$(K)') $(if $(SANITIZE),-m 'not unsanitized')

unit_objects = $(call objects,$(call files,tests/unit/$(1) tests/unit/support,*.c))

$(BUILD)/bin/unit-common: $(call unit_objects,common) $(COMMON_ARCHIVE)
$(BUILD)/bin/unit-agent: $(call unit_objects,agent) $(AGENT_ARCHIVE) $(COMMON_ARCHIVE)
$(BUILD)/bin/unit-aggregator: $(call unit_objects,aggregator) $(AGGREGATOR_ARCHIVE) $(COMMON_ARCHIVE)
$(addprefix $(BUILD)/bin/unit-,$(UNIT_SUITES)):
	@mkdir -p $(@D)
	@$(LINK) $^ -lcriterion $(AGGREGATOR_LIBS) $(AGENT_LIBS) -o $@

# Not a rule of its own: of two pattern rules, a Mac's make 3.81 takes the first, not the closest.
$(BUILD)/obj/tests/unit/%.o: WARNINGS := -O0 $(TEST_WARNINGS)
