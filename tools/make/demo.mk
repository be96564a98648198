# The whole loop in one command, and its site.

DEMO   := $(BUILD)/demo
LISTEN ?= 127.0.0.1:8080

.PHONY: demo serve

demo: ## install what is missing, then run virtual Macs against a local aggregator
	@tools/setup.sh build
ifeq ($(SYSTEM),Linux)
	@$(MAKE) --no-print-directory -s -j$(JOBS) all virtual-mac
	@tools/demo.sh $(BUILD)/bin $(DEMO)
else
	@$(MAKE) --no-print-directory -s -j$(JOBS) all
	@echo "SKIPPED the virtual Macs, which need Linux. $(AGENT) measures this Mac."
	@mkdir -p $(DEMO) && $(AGGREGATOR) ingest --db $(DEMO)/fleet.db results
	@$(AGGREGATOR) table results
	@$(AGGREGATOR) site --out $(DEMO)/site results
	@echo "The site is at $(DEMO)/site/index.html, and \`make serve\` serves it."
endif

serve: ## serve the demo's site on LISTEN, by default 127.0.0.1:8080
	@[ -e $(DEMO)/fleet.db ] || $(MAKE) --no-print-directory demo
	$(AGGREGATOR) serve --db $(DEMO)/fleet.db --allow-simulated --listen $(LISTEN)
