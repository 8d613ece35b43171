# make coverage: what the suites reach of emu/ and repl/, in a build of its own. ONLY is as for tests.

.PHONY: coverage
coverage:
	@mkdir -p $(BUILD)/coverage
	find $(BUILD)/coverage -name '*.gcda' -delete
	@status=0; CUEMU_SUITE_SECONDS=6000 \
	    $(MAKE) test BUILD=$(BUILD)/coverage COVERAGE=1 CFLAGS="-O0 -g" || status=$$?; \
	    GCOV="$(subst gcc,gcov,$(lastword $(CC)))" tests/coverage/report $(BUILD)/coverage && exit $$status

ifdef COVERAGE
PROGRAM_LIBRARIES := $(BUILD)/lib/libcuemu.so.0 $(BUILD)/lib/cuemu/libcuemu-debug.so
$(PROGRAM_LIBRARIES): $(BUILD)/obj/tests/coverage/dump.o
$(PROGRAM_LIBRARIES): private LDFLAGS += -Wl,--wrap=syscall,--wrap=__gcov_exit -Wl,--exclude-libs=libgcov.a
endif
