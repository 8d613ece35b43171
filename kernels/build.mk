# The examples on a real GPU. cuemu itself builds and tests without any of this.
#   make gpu-kernels   builds each example with nvcc alone
#   make test-gpu      compares each on the emulator and the GPU; RECORD=1 keeps the GPU's results

NVCC ?= nvcc
RECORDED := tests/gpu/recorded
EXAMPLES := $(wildcard kernels/*.c kernels/*.cu)

$(BUILD)/gpu/%.fatbin: kernels/% include/cuemu/kernel.h | have-nvcc
	$(call step,NVCC,$<)
	$(NVCC) -x cu -gencode arch=compute_90a,code=sm_90a -fatbin -Iinclude $< -o $@

.PHONY: gpu-kernels test-gpu have-nvcc
have-nvcc:
	@$(if $(shell command -v $(NVCC)),,$(error there is no $(NVCC): install the CUDA toolkit))

gpu-kernels: $(EXAMPLES:kernels/%=$(BUILD)/gpu/%.fatbin)

test-gpu: all
	@tests/gpu/compare-examples $(if $(RECORD),--record "$(RECORDED)") $(BUILD)/bin/cuemu
