# For a cuemu outside /usr and /usr/local, set PKG_CONFIG_PATH to its lib/pkgconfig.
CUEMU := $(shell pkg-config --variable=cuemu cuemu)
CFLAGS += -g -Wall -Wextra $(shell pkg-config --cflags cuemu cmocka)
LDLIBS += $(shell pkg-config --libs cuemu cmocka)

.PHONY: test
test: test_saxpy saxpy.so
	./test_saxpy

%.so: %.c
	$(CUEMU) cc $< -o $@
