# An exit handler outlives dlclose, so the code that it points to has to as well.
$(BUILD)/lib/libcuemu.so.0: private LDFLAGS += -Wl,-z,nodelete

# These stand in front of the C library in the programs that load cuemu, and not in its own tools.
# A sanitizer has an allocator of its own.
STAND_IN_OBJECTS := $(filter-out %/start.o $(if $(SANITIZE),%/private_heap.o), \
    $(call objects,emu/cudart/parts))
$(BUILD)/lib/libcuemu.so.0 $(BUILD)/lib/cuemu/libcuemu-debug.so: $(STAND_IN_OBJECTS)
$(STAND_IN_OBJECTS): PROJECT_CFLAGS += -fno-builtin

# This goes into users' programs, so it is built without the project's sanitizers.
all: $(BUILD)/lib/cuemu/start.o
$(BUILD)/lib/cuemu/start.o: emu/cudart/parts/start.c $(call setting,start,$(CC))
	$(call step,CC,$<)
	$(CC) $(PROJECT_CPPFLAGS) $(WARNINGS) -O2 -fPIC -MMD -MP -MF $(BUILD)/obj/start.d -c $< -o $@
