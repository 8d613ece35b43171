# An exit handler outlives dlclose, so the code that it points to has to as well.
$(BUILD)/lib/libcuemu.so.0: private LDFLAGS += -Wl,-z,nodelete
