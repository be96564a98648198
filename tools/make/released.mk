# The programs of release 0.1.0, built from the git history, for the tests that mix releases
# (tests/e2e/support/released.py). One quick build serves every SANITIZE, and is made only once.

RELEASED        := build/released/0.1.0
RELEASED_COMMIT := 63ca64f46781b6fdd575bc23c320432362c5012a

# A tarball or a shallow clone lacks the commit. Nothing is built there, and the tests say so.
HAS_RELEASED := $(shell test -e .git && git cat-file -e $(RELEASED_COMMIT) 2> /dev/null && echo yes)

.PHONY: released
e2e-programs: released
released: $(if $(HAS_RELEASED),$(RELEASED)/built) ## build release 0.1.0 from the git history

# The settings override any that this make was given. A later compiler may warn of more, hence -w.
$(RELEASED)/built:
	@echo "building release 0.1.0 in $(@D)"
	@rm -rf $(@D) && mkdir -p $(@D)
	@git archive $(RELEASED_COMMIT) | tar -x -C $(@D)
	@$(MAKE) --no-print-directory -C $(@D) all SANITIZE= BUILD=build CFLAGS='-O0 -pipe' WARNINGS=-w \
	    > /dev/null
	@touch $@
