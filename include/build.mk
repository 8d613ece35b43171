# $(BUILD)/include: links to the headers here, and CUDA's headers that only name another one.

# NAME=HEADER makes cuda/NAME.h, which includes HEADER and nothing else.
alias = $(addsuffix =$(1),$(2))
HEADER_ALIASES := \
    $(call alias,cuda_runtime.h,channel_descriptor common_functions cuda_device_runtime_api \
        cuda_surface_types cuda_texture_types device_atomic_functions device_double_functions \
        device_functions device_launch_parameters host_config math_functions \
        sm_20_atomic_functions sm_20_intrinsics sm_30_intrinsics sm_32_atomic_functions \
        sm_32_intrinsics sm_35_atomic_functions sm_35_intrinsics sm_60_atomic_functions \
        sm_61_intrinsics surface_functions surface_indirect_functions texture_fetch_functions \
        texture_indirect_functions) \
    $(call alias,cuda_runtime_api.h,cuda_profiler_api) \
    $(call alias,driver_types.h,builtin_types device_types driver_functions surface_types texture_types) \
    $(call alias,cuemu/device/qualifiers.h,host_defines) \
    $(call alias,cuemu/device/vector_types.h,vector_functions vector_types)

OWN_HEADERS := $(filter-out %/cuda,$(wildcard include/cuemu/*))
CUDA_HEADERS := $(wildcard include/cuemu/cuda/*)

$(BUILD)/include: $(call setting,headers,$(OWN_HEADERS) $(CUDA_HEADERS) $(HEADER_ALIASES))
	$(call step,GEN)
	[ ! -L $@ ] || rm $@
	[ ! $@ -ef include ] || { echo "BUILD must not be the source folder" >&2; exit 1; }
	rm -rf $@/cuemu
	mkdir -p $@/cuemu/cuda
	for pair in $(HEADER_ALIASES); do echo "#include \"$${pair#*=}\"" > $@/cuemu/cuda/$${pair%=*}.h; done
	ln -sr $(OWN_HEADERS) $@/cuemu
	ln -sr $(CUDA_HEADERS) $@/cuemu/cuda
