# The plugin runs inside the compiler, so it is built against that compiler's own headers and never
# with the sanitizers. PLUGIN_CC and PLUGIN_CXX are the compilers that `cuemu cc` runs.
PLUGIN_CC ?= $(CC)
PLUGIN_CXX ?= $(CXX)
PLUGIN_INCLUDE = $(shell $(PLUGIN_CC) -print-file-name=plugin)/include
PLUGIN_CXXFLAGS = -std=gnu++17 -Wall -Wextra $(if $(WERROR),-Werror) -fPIC -fno-rtti \
    -fno-exceptions -Iinclude -isystem $(PLUGIN_INCLUDE)
PLUGIN_OBJECTS := $(patsubst %.cc,$(BUILD)/obj/%.o,$(wildcard emu/plugin/*.cc))

all: $(BUILD)/lib/cuemu/plugin.so

$(BUILD)/obj/emu/plugin/%.o: emu/plugin/%.cc
	@mkdir -p $(@D)
	$(LAUNCHER) $(PLUGIN_CXX) $(PLUGIN_CXXFLAGS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

# With weak references the plugin still loads into another GCC, and can say what is wrong.
$(BUILD)/obj/emu/plugin.o: $(PLUGIN_OBJECTS)
	$(PLUGIN_CXX) -r -nostdlib $^ -o $@
	objcopy --weaken $@

$(BUILD)/lib/cuemu/plugin.so: $(BUILD)/obj/emu/plugin.o
	@mkdir -p $(@D)
	$(PLUGIN_CXX) -shared -Wl,--no-as-needed $< -o $@
