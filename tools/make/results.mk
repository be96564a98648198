# The public record: what is generated from results/.

.PHONY: table table-check

table: $(AGGREGATOR) ## bring results/ up to date: [FROM=PATH] adds bundles or armour
	@$(AGGREGATOR) refresh results $(FROM)

table-check: $(AGGREGATOR) ## fail if results/ is not up to date
	@rm -rf $(BUILD)/results
	@cp -R results $(BUILD)/results
	@$(AGGREGATOR) refresh $(BUILD)/results > /dev/null
	@diff -ru results $(BUILD)/results || { echo "Stale: run make table" >&2; exit 1; }
