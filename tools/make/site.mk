# The site's browser tests, and the linters of its JavaScript. SCREENSHOTS=DIR saves every page.

SITE_SCRIPTS := $(call files,aggregator,*.js)
NODE_MODULES := tests/site/node_modules

.PHONY: test-site site-lint
linters: site-lint

$(NODE_MODULES)/.package-lock.json: tests/site/package-lock.json
	@command -v npm > /dev/null || tools/setup.sh node
	npm ci --prefix tests/site --ignore-scripts --no-audit --no-fund
	@touch $@

test-site: $(NODE_MODULES)/.package-lock.json ## install what is missing, then test the site in Chromium
	@tools/setup.sh build test test-site
	@$(MAKE) --no-print-directory -j$(JOBS) e2e-programs
	ANEFLEET_BUILD=$(abspath $(BUILD)) SITE_SCREENSHOTS=$(abspath $(SCREENSHOTS)) \
	    $(PYTHON) -m pytest tests/site/test_browser.py

site-lint: $(NODE_MODULES)/.package-lock.json
	$(NODE_MODULES)/.bin/eslint --config tests/site/eslint.config.js $(SITE_SCRIPTS) tests/site/*.js
	$(NODE_MODULES)/.bin/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2022 \
	    --lib es2022,dom,dom.iterable $(SITE_SCRIPTS)
