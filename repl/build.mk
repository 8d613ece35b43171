# What `cuemu debug` preloads into a whole program. Its soname makes it stand in for libcuemu, which
# thereby stays free of readline.
all: $(BUILD)/lib/cuemu/libcuemu-debug.so

$(BUILD)/lib/cuemu/libcuemu-debug.so: $(LIBRARY_OBJECTS) $(filter-out %/main.o,$(REPL_OBJECTS)) \
    $(call objects,repl/preload) $(LINK_SETTING)
	$(call step,LD)
	$(LINK) -shared -Wl,-soname,libcuemu.so.0 $(filter %.o,$^) $(TOOL_LIBS) -o $@
