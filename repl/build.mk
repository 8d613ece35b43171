# The tool sends the handover that a program receives. The rest of preload/ has a constructor that
# would take the tool for the program.
TOOL_OBJECTS += $(BUILD)/obj/repl/preload/handover.o

# What `cuemu debug` preloads into a whole program. Its soname makes it stand in for libcuemu, which
# thereby stays free of readline.
all: $(BUILD)/lib/cuemu/libcuemu-debug.so

$(BUILD)/lib/cuemu/libcuemu-debug.so: $(LIBRARY_OBJECTS) $(REPL_OBJECTS) \
    $(call objects,repl/preload) $(LINK_SETTING)
	$(call step,LD)
	$(LINK) -shared -Wl,-soname,libcuemu.so.0 $(filter %.o,$^) $(TOOL_LIBS) -o $@
