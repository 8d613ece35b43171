# Installing and packing. The installed tree can be moved: no file in it names its prefix.
#   make install, make uninstall   with PREFIX and DESTDIR
#   make dist                      the sources of HEAD, as $(BUILD)/cuemu-VERSION.tar.gz
#   make deb                       $(BUILD)/cuemu_VERSION_ARCH.deb

PREFIX ?= /usr/local
# In double quotes, so that the path may have spaces. The shell does not expand a ~ in there.
ROOT = "$(DESTDIR)$(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(subst ^~,,^$(PREFIX)),$(PREFIX))"

DESCRIPTIONS := lib/pkgconfig/cuemu.pc lib/cmake/cuemu/cuemu-config.cmake \
    lib/cmake/cuemu/cuemu-config-version.cmake share/man/man1/cuemu.1
all: $(addprefix $(BUILD)/,$(DESCRIPTIONS))

define fill_in
$(call step,GEN)
sed 's/@VERSION@/$(VERSION)/' $< > $@
endef

$(BUILD)/lib/pkgconfig/%: emu/packaging/%.in Makefile
	$(fill_in)
$(BUILD)/lib/cmake/cuemu/%: emu/packaging/%.in Makefile
	$(fill_in)
$(BUILD)/share/man/man1/%: docs/%.in Makefile
	$(fill_in)

# These folders are cuemu's alone. An install replaces them whole, so no stale header stays behind.
OWN_FOLDERS := include/cuemu lib/cuemu lib/cmake/cuemu share/cuemu share/doc/cuemu
OWN_FILES := bin/cuemu lib/libcuemu.so.0 lib/libcuemu.so $(DESCRIPTIONS)

.PHONY: install uninstall dist deb
install: all
	@echo Installing into $(ROOT)
	rm -rf $(addprefix $(ROOT)/,$(OWN_FOLDERS))
	install -D -m 755 $(BUILD)/bin/cuemu $(ROOT)/bin/cuemu
	install -D -m 644 $(BUILD)/lib/libcuemu.so.0 $(ROOT)/lib/libcuemu.so.0
	ln -sf libcuemu.so.0 $(ROOT)/lib/libcuemu.so
	install -D -m 644 -t $(ROOT)/share/doc/cuemu LICENSE $(wildcard README.md)
	install -D -m 644 -t $(ROOT)/share/doc/cuemu/docs docs/*.md
	install -D -m 644 -t $(ROOT)/share/doc/cuemu/docs/internals docs/internals/*.md
	sed -i 's|](\.\./tests/install/|](../|; s|](\.\./include/|](../../../../include/|' \
	    $(ROOT)/share/doc/cuemu/docs/*.md
	install -D -m 644 -t $(ROOT)/share/doc/cuemu/example tests/install/example/*
	install -D -m 644 -t $(ROOT)/share/doc/cuemu/kernels $(EXAMPLES)
	@emu/packaging/copy-tree $(BUILD) $(ROOT) $(DESCRIPTIONS) include/cuemu lib/cuemu \
	    $(if $(wildcard $(BUILD)/share/cuemu),share/cuemu)

uninstall:
	rm -f $(addprefix $(ROOT)/,$(OWN_FILES))
	rm -rf $(addprefix $(ROOT)/,$(OWN_FOLDERS))

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=cuemu-$(VERSION)/ -o $(BUILD)/cuemu-$(VERSION).tar.gz HEAD

deb: all
	@$(if $(shell command -v dpkg-shlibdeps),,$(error make deb needs the package dpkg-dev))
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb
	CC="$(CC)" emu/packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
