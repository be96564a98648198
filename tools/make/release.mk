# Releasing and installing. docs/release.md explains the variables.

URL        :=
REPOSITORY :=
SERVER      = $(if $(REPOSITORY),,$(URL))
KEY        :=
DIST       := dist
TARGETS    := macos-arm64$(if $(filter Linux,$(SYSTEM)), linux-x86_64)
WORK       := build/release
PREFIX     ?= /usr/local

.PHONY: release install uninstall

# Through the environment, so that no value needs quoting.
$(foreach name,URL REPOSITORY SERVER KEY DIST TARGETS WORK VERSION,\
  $(eval release: export $(name) := $$($(name))))
release: ## build dist/ for volunteers: URL=.. [REPOSITORY=..] [SERVER=..] [KEY=FILE]
	@tools/release/build.sh

install: all ## install both programs, manual pages and completions under PREFIX
	@tools/release/install-files.sh add "$(DESTDIR)$(PREFIX)" $(AGENT) $(AGGREGATOR)

uninstall: ## remove them again
	@tools/release/install-files.sh remove "$(DESTDIR)$(PREFIX)" $(AGENT) $(AGGREGATOR)

.PHONY: actionlint
linters: actionlint
actionlint:
	tools/release/actionlint.sh
