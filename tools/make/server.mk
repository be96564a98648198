# The server's tests that need a build or a length of their own.

.PHONY: test-threads crash-test

SERVER_TESTS = ANEFLEET_BUILD=$(abspath $(1)) $(PYTHON) -m pytest

# Tests that run the agent or inject faults are left to the other builds.
test-threads: ## run the server's tests under ThreadSanitizer
	@tools/setup.sh build test
	@$(MAKE) --no-print-directory -j$(JOBS) SANITIZE=thread BUILD=build/thread \
	    build/thread/bin/anefleet-aggregator
	$(call SERVER_TESTS,build/thread) -n $(JOBS) -k 'not agent and not injected' tests/e2e/test_serve*.py

crash-test: ## kill the server 200 times under load, and fail each of its allocations and writes
	@tools/setup.sh build test
	@$(MAKE) --no-print-directory -j$(JOBS) $(AGGREGATOR) fault-injector
	ANEFLEET_KILLS=200 FAULT_STEP=1 $(call SERVER_TESTS,$(BUILD)) -s -k 'kill_9 or injected' \
	    tests/e2e/test_serve_faults.py
