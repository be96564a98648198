# The public record: what is generated from results/.

# $(call write_results,FOLDER)
write_results = { $(AGGREGATOR) table results --brief --format md && echo && \
                  $(AGGREGATOR) table results --format md; } > $(1)/TABLE.md && \
                $(AGGREGATOR) table results --format json > $(1)/table.json && \
                $(AGGREGATOR) site results --chart $(1)/chart.svg

.PHONY: table table-check

table: $(AGGREGATOR) ## regenerate the table in results/
	@mkdir -p $(BUILD)/results
	@$(call write_results,$(BUILD)/results)
	cp $(BUILD)/results/* results/

table-check: $(AGGREGATOR) ## fail if the table in results/ is stale
	@mkdir -p $(BUILD)/results
	@$(call write_results,$(BUILD)/results)
	@for file in $(BUILD)/results/*; do \
	    diff -u "results/$${file##*/}" "$$file" || { echo "Stale: run make table" >&2; exit 1; }; \
	done
