# `make bench` measures everything. ONLY names rows, kernels or both: ONLY="checks scan".
#   RUNS=n      how many runs each median is taken from
#   VERBOSE=1   print each command, to run it again under a profiler

BENCH_SHARED := $(addprefix $(BUILD)/obj/,tests/bench/measure.o tests/support/workload.o) \
    $(call objects,emu/base)

$(BUILD)/bench/bench: $(addprefix $(BUILD)/obj/tests/bench/,main.o rows.o trial.o) $(BENCH_SHARED)
	$(call step,LD)
	$(LINK) $^ -lm -o $@

$(BUILD)/obj/tests/bench/run_twin.o: | bench-peers
$(BUILD)/bench/run_twin: $(BUILD)/obj/tests/bench/run_twin.o $(BENCH_SHARED)
	$(call step,LD)
	$(LINK) $^ -lOpenCL -lm -o $@

# The answers are exact only if no product is fused but those that are written so.
$(BUILD)/obj/tests/support/workload.o: PROJECT_CFLAGS += -ffp-contract=off

BENCH_MISSING = $(strip $(if $(shell command -v oclgrind),,oclgrind) \
    $(if $(wildcard /etc/OpenCL/vendors/pocl.icd),,pocl-opencl-icd) \
    $(if $(filter /%,$(shell $(CC) -print-file-name=libOpenCL.so)),,ocl-icd-opencl-dev))

.PHONY: bench bench-peers
bench-peers:
	@$(if $(BENCH_MISSING),$(error make bench needs its peers: sudo apt-get install $(BENCH_MISSING)))

bench: bench-peers all $(BUILD)/bench/bench $(BUILD)/bench/run_twin
	@$(BUILD)/bench/bench $(if $(VERBOSE),-v) $(if $(RUNS),-r $(RUNS)) \
	    -n "$(shell command -v nvcc)" $(BUILD) $(ONLY)
