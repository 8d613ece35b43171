# The plugin runs inside the compiler, so it is built against that compiler's own headers and never
# with the sanitizers. PLUGIN_CC and PLUGIN_CXX are the compilers that `cuemu cc` runs.
PLUGIN_CC ?= $(CC)
PLUGIN_CXX ?= $(CXX)
PLUGIN_INCLUDE = $(shell $(PLUGIN_CC) -print-file-name=plugin)/include
PLUGIN_CXXFLAGS = -std=gnu++17 -Wall -Wextra $(if $(WERROR),-Werror) -fPIC -fno-rtti \
    -fno-exceptions -Iinclude -isystem $(PLUGIN_INCLUDE)
PLUGIN_SOURCES := $(wildcard emu/plugin/*.cc)
TESTED_GCC := 12 13 14 15 16
PLUGIN_GCC = $(firstword $(subst ., ,$(shell $(PLUGIN_CC) -dumpversion)))
PLUGIN_SETTING := $(call setting,emu/plugin/gcc,$(PLUGIN_CC) $(PLUGIN_CXX) \
    $(shell $(PLUGIN_CC) -dumpfullversion))
$(BUILD)/obj/emu/cc/toolchain.o: $(PLUGIN_SETTING)

all: $(BUILD)/lib/cuemu/plugin.so

# Reading GCC's headers is most of the work, so the sources are compiled as one: five times faster.
$(BUILD)/obj/emu/plugin/all.cc: $(call setting,emu/plugin/sources,$(PLUGIN_SOURCES))
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(PLUGIN_SOURCES) > $@

# With weak references the plugin still loads into another GCC, and can say what is wrong.
$(BUILD)/obj/emu/plugin/all.o: $(BUILD)/obj/emu/plugin/all.cc $(PLUGIN_SETTING) \
    $(call setting,emu/plugin/flags,$(PLUGIN_CXXFLAGS) $(CPPFLAGS) $(CXXFLAGS))
	$(call step,CXX,emu/plugin)
	@$(if $(filter $(PLUGIN_GCC),$(TESTED_GCC)),,echo "GCC $(PLUGIN_GCC) is untested: cuemu is tested \
	    with GCC $(firstword $(TESTED_GCC)) to $(lastword $(TESTED_GCC))." >&2)
	$(LAUNCHER) $(PLUGIN_CXX) $(PLUGIN_CXXFLAGS) -iquote . $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@
	objcopy --weaken $@

$(BUILD)/lib/cuemu/plugin.so: $(BUILD)/obj/emu/plugin/all.o emu/plugin/check-symbols
	$(call step,LD)
	$(PLUGIN_CXX) -shared -Wl,--no-as-needed $< -o $@
	emu/plugin/check-symbols $< $@ "$(PLUGIN_CC)" "$(PLUGIN_CXX)"
