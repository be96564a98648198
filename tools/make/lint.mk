# Formatting and linters. FILES="a.c b.c" narrows `make tidy`.

SOURCE_FOLDERS := agent aggregator common tests tools
C_FILES        := $(foreach kind,c h m,$(call files,$(SOURCE_FOLDERS),*.$(kind)))
SHELL_FILES    := $(call files,$(SOURCE_FOLDERS) deploy,*.sh) .ci/run
TYPED_PYTHON   := $(call files,tools,*.py)
FILES          ?= $(filter %.c,$(C_FILES))

# A file that needs other flags sets them: `tidy/path/%: TIDY_FLAGS += ...`.
TIDY_FLAGS = $(FEATURES) $(INCLUDES) $(CPPFLAGS)

# At its default of 225,000 steps a function, the analyser alone would take half of CI's time.
ANALYSER_STEPS ?= 30000
ANALYSER       := -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_STEPS)

# Other files in tools/make/ add their linters with `linters:`.
.PHONY: lint linters folders format format-check tidy shellcheck python-lint
linters: folders format-check shellcheck python-lint tidy

lint: ## install what is missing, then run every linter
	@tools/setup.sh build test lint
	@$(MAKE) --no-print-directory -j$(JOBS) linters

format: ## format the C sources
	@clang-format -i $(C_FILES)

folders: ## print the order of the source folders, and fail on a cycle
	@tools/check-folders.sh common agent aggregator

format-check:
	@clang-format --dry-run --Werror $(C_FILES)

tidy: $(addprefix tidy/,$(FILES))
tidy/%: FORCE | $(GENERATED)
	@report=$$(clang-tidy --quiet $* -- $(TIDY_FLAGS) $(ANALYSER) 2>&1) || { echo "$$report"; exit 1; }

shellcheck:
	shellcheck --external-sources $(SHELL_FILES)

python-lint:
	$(PYTHON) -m flake8 tests tools
	$(if $(TYPED_PYTHON),$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy $(TYPED_PYTHON))
