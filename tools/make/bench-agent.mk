.PHONY: bench-agent
bench-agent: $(AGENT) virtual-mac ## measure the agent's own time and memory on the virtual Mac
	$(PYTHON) tests/benchmarks/agent_overhead.py $(BUILD)
