# The build tree is laid out like an install prefix, so cuemu finds its parts the same way in both.
#   BUILD=dir            where to build
#   COROUTINES=ucontext  the portable coroutine back end, which is the default off x86-64
#   SANITIZE=1           AddressSanitizer and UndefinedBehaviorSanitizer
#   SANITIZE=thread      ThreadSanitizer
#   WERROR=1             warnings are errors
#   LAUNCHER=ccache      a prefix for compile commands
#   V=1                  print each command in full
#   JOBS=n               parallel commands; the default is one for each processor
# Goals: setup (installs missing packages), all, demo, test, clean, and those of each build.mk.

VERSION := 0.1.0
BUILD ?= build
ifeq ($(origin CC),default)
CC := gcc
endif
# CC=gcc-14 alone must not build the plugin for one GCC with the g++ of another.
ifeq ($(origin CXX),default)
CXX := $(if $(filter gcc-% %/gcc,$(CC)),$(patsubst %/gcc,%/g++,$(CC:gcc-%=g++-%)),g++)
endif
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O1

PACKAGES = CC="$(CC)" CXX="$(CXX)" CPPFLAGS="$(CPPFLAGS)" emu/packaging/packages
FIRST_GOALS := $(filter setup clean,$(MAKECMDGOALS))
LATER_GOALS := $(filter-out setup clean,$(MAKECMDGOALS))
MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL),0)
JOBS ?= $(shell nproc)
MAKEFLAGS += -j$(JOBS)
endif

ifneq ($(FIRST_GOALS),)
# These change what the rest of this file would find, so the other goals get a make of their own.
.PHONY: $(MAKECMDGOALS) later-goals
setup:
	@$(PACKAGES) install build test setup
clean:
	rm -rf $(BUILD)
$(LATER_GOALS): later-goals
	@:
later-goals: $(FIRST_GOALS)
	@$(MAKE) $(LATER_GOALS)
else

ifneq ($(filter-out uninstall dist,$(or $(MAKECMDGOALS),all)),)
MISSING := $(shell $(PACKAGES) list build $(if $(filter test suites coverage,$(MAKECMDGOALS)),test))
$(if $(MISSING),$(error missing packages: $(MISSING). `make setup` installs them))
endif

WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
ifeq ($(SANITIZE),thread)
# A host thread's fibers take turns, so ThreadSanitizer may take them for that one thread. Only its
# record of calls would go wrong at a switch, so it keeps none: a report names just the two accesses.
INSTRUMENTATION := -fsanitize=thread --param=tsan-instrument-func-entry-exit=0 -Wno-tsan
# Its own handlers would be set through the runtime's sigaction, before it can run instrumented code.
export TSAN_OPTIONS += handle_segv=0 handle_sigbus=0 handle_sigfpe=0
else ifdef SANITIZE
INSTRUMENTATION := -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all
else ifdef COVERAGE
INSTRUMENTATION := --coverage
endif
PROJECT_CPPFLAGS := -D_GNU_SOURCE -DCUEMU_VERSION='"$(VERSION)"' -Iinclude -Iemu -I. -Itests \
    $(if $(filter ucontext,$(COROUTINES)),-DCUEMU_UCONTEXT)
# The debugger walks from the emulator's frames into the kernel's by their frame pointers.
PROJECT_CFLAGS := -std=gnu11 $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes $(INSTRUMENTATION) \
    -fPIC -fvisibility=hidden -fno-omit-frame-pointer -pthread
LINK = $(CC) $(CFLAGS) $(INSTRUMENTATION) -pthread $(LDFLAGS)

COMPILE = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS)

# A recipe starts with $(call step,VERB), which prints one short line and makes the target's folder.
ifndef V
.SILENT:
endif
SHORT_OPTIONS := $(filter-out --%,$(firstword -$(MAKEFLAGS)))
IS_SILENT := $(V)$(findstring s,$(SHORT_OPTIONS))
step = @$(if $(IS_SILENT),,printf '  %-5s %s\n' $(1) $(patsubst $(BUILD)/%,%,$(or $(2),$@));) mkdir -p $(@D)

# $(call setting,NAME,TEXT) is a file that changes when the text does, for targets to depend on.
# Installing takes a build as it is, so that its switches need not be repeated under sudo.
# `make -n` and `make -q` only ask.
ONLY_INSTALLS := $(if $(filter-out install uninstall deb dist,$(or $(MAKECMDGOALS),all)),,yes)
ONLY_ASKS := $(findstring n,$(SHORT_OPTIONS))$(findstring q,$(SHORT_OPTIONS))
differs = $(subst <$(1)>,,<$(2)>)
is_stale = $(if $(wildcard $(1)),$(if $(ONLY_INSTALLS)$(ONLY_ASKS),,$(call differs,$(strip $(file <$(1))),$(2))),yes)
remember = $(if $(call is_stale,$(1),$(2)),$(shell mkdir -p $(dir $(1)))$(file >$(1),$(2)))$(1)
setting = $(call remember,$(BUILD)/obj/$(1).setting,$(strip $(filter-out -Werror,$(2))))

LIBRARY_FOLDERS := base report memory module shadow core check device launch symbols data session \
    runtime cudart api
TOOL_FOLDERS := ptx cc job gpu cli
LIBRARY_LIBS := -ldw -lelf -ljansson -llz4 -lffi -ldl -lm
TOOL_LIBS := -lreadline -liberty $(LIBRARY_LIBS)

# What lies in a folder named parts or preload is for the rules of a build.mk.
sources = $(sort $(shell find $(wildcard $(1)) -mindepth 1 '(' -name parts -o -name preload ')' -prune -o -name '*.c' -print))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))
LIBRARY_OBJECTS := $(call objects,$(addprefix emu/,$(LIBRARY_FOLDERS)))
REPL_OBJECTS := $(call objects,repl)
TOOL_OBJECTS := $(call objects,$(addprefix emu/,$(TOOL_FOLDERS))) $(REPL_OBJECTS)
SUPPORT_OBJECTS := $(call objects,tests/support)
SUITES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
LINK_SETTING := $(call setting,link,$(LINK) $(TOOL_LIBS) $(LIBRARY_OBJECTS) $(TOOL_OBJECTS))

.PHONY: all demo test suites
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/bin/cuemu $(BUILD)/lib/libcuemu.so $(BUILD)/include

# A folder with more to build than its C files says so in a build.mk of its own.
include $(wildcard include/build.mk emu/*/build.mk repl/build.mk kernels/build.mk tests/*/build.mk)

$(BUILD)/obj/%.o: %.c $(call setting,compile,$(COMPILE) $(shell $(CC) -dumpfullversion))
	$(call step,CC,$<)
	$(LAUNCHER) $(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/lib/libcuemu.so.0: $(LIBRARY_OBJECTS) $(LINK_SETTING)
	$(call step,LD)
	$(LINK) -shared -Wl,-soname,$(@F) $(filter %.o,$^) $(LIBRARY_LIBS) -o $@

$(BUILD)/lib/libcuemu.so: $(BUILD)/lib/libcuemu.so.0
	ln -sf $(<F) $@

# Kernel libraries leave the emulator's symbols undefined, so a program that loads one exports them.
$(BUILD)/bin/cuemu: $(TOOL_OBJECTS) $(LIBRARY_OBJECTS) $(LINK_SETTING)
	$(call step,LD)
	$(LINK) -rdynamic $(filter %.o,$^) $(TOOL_LIBS) -o $@

$(BUILD)/obj/tools.a: $(filter-out %/main.o,$(TOOL_OBJECTS)) $(SUPPORT_OBJECTS) $(LINK_SETTING)
	$(call step,AR)
	rm -f $@
	$(AR) rcsT $@ $(filter %.o,$^)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(LIBRARY_OBJECTS) $(BUILD)/obj/tools.a
	$(call step,LD)
	$(LINK) -rdynamic $(filter %.o,$^) $(BUILD)/obj/tools.a -lcmocka $(TOOL_LIBS) -o $@

# `make test ONLY=race` runs the suites whose path has that word in it.
CHOSEN_SUITES := $(if $(ONLY),$(foreach suite,$(SUITES),$(if $(strip \
    $(foreach word,$(ONLY),$(findstring $(word),$(suite:$(BUILD)/%=%)))),$(suite))),$(SUITES))

suites: all $(CHOSEN_SUITES)

test: suites
	@CUEMU_BUILD=$(BUILD) tests/run-suites $(CHOSEN_SUITES)

# The second run has to fail, with the status of a finding.
DEMO := $(BUILD)/bin/cuemu run $(BUILD)/clear_bins.so --grid 4,96 --block 32,8
shown = echo '$(1)'; $(1)
demo: all
	@$(call shown,$(BUILD)/bin/cuemu cc kernels/clear_bins.c -o $(BUILD)/clear_bins.so)
	@$(call shown,$(DEMO) --shmem 352)
	@$(call shown,$(DEMO) --shmem 88); test $$? -eq 1

-include $(shell find $(BUILD)/obj -name '*.d')

endif
