# The driver's parts that are no part of the cuemu executable.
CC_PARTS := $(addprefix $(BUILD)/lib/cuemu/,nvcc toolchain.cmake)
all: $(CC_PARTS)

$(BUILD)/lib/cuemu/nvcc $(BUILD)/lib/cuemu/toolchain.cmake: $(BUILD)/lib/cuemu/%: emu/cc/parts/%
	$(call step,COPY)
	cp $< $@

# The driver runs the compilers that the plugin was built for.
$(BUILD)/obj/emu/cc/toolchain.o: PROJECT_CPPFLAGS += \
    -DCUEMU_GCC='"$(lastword $(PLUGIN_CC))"' \
    -DCUEMU_GXX='"$(lastword $(PLUGIN_CXX))"' -DCUEMU_GCC_VERSION='"$(shell $(PLUGIN_CC) -dumpfullversion)"'
