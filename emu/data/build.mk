# matio is optional, and slow to load, so it is opened by name when a .mat file is first used.
MATIO_NAME := $(shell objdump -p "$$($(CC) -print-file-name=libmatio.so)" 2>/dev/null | \
    sed -n 's/^ *SONAME *//p')
PROJECT_CPPFLAGS += $(if $(MATIO_NAME),-DCUEMU_MATIO='"$(MATIO_NAME)"')
