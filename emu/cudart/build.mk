# An exit handler outlives dlclose, so the code that it points to has to as well.
$(BUILD)/lib/libcuemu.so.0: private LDFLAGS += -Wl,-z,nodelete

# These stand in front of the C library in the programs that load cuemu, and not in its own tools.
# A sanitizer has an allocator of its own.
STAND_IN_OBJECTS := $(filter-out $(if $(SANITIZE),%/heap.o),$(call objects,emu/cudart/parts))
$(BUILD)/lib/libcuemu.so.0 $(BUILD)/lib/cuemu/libcuemu-debug.so: $(STAND_IN_OBJECTS)
$(STAND_IN_OBJECTS): PROJECT_CFLAGS += -fno-builtin
