/* gpu_device.h - one emulated GPU: its rules, its memory and what has been found on it.
 *
 * Devices are independent of each other. Use each from one host thread at a time.
 * Nothing under core/, memory/, check/ or device/ prints or exits.
 */
#ifndef CUEMU_LAUNCH_GPU_DEVICE_H
#define CUEMU_LAUNCH_GPU_DEVICE_H

#include "module/capability.h"
#include "report/finding.h"

#include <signal.h>

struct launch;
struct memory;

/* Blocks first..last, by linear index. */
struct block_range {
    uint64_t first, last;
};

/* These may change between launches. */
struct device_options {
    const struct capability *capability;
    uint32_t checks;          /* a set of finding kinds */
    uint64_t seed;            /* 0 ascends, 1 descends, the others shuffle */
    unsigned jobs;            /* 0: one for each processor */
    uint64_t max_steps;       /* 0: the default */
    unsigned multiprocessors; /* 0: those of the capability's largest card */
    bool track_writers;       /* keep device_last_writer working even without the race check */
    const struct block_range *only_blocks; /* ascending and disjoint; borrowed; NULL: all */
    size_t only_block_count;
};

struct printed {
    enum cuemu_print_channel channel;
    const char *text;
    size_t length;
    uint64_t block; /* linear indices */
    unsigned thread;
};

/* All optional. Each is called on the thread that launches. */
struct device_hooks {
    void *context;
    void (*print)(void *context, const struct printed *printed); /* in schedule order */
    /* Many times a second while a launch runs. */
    void (*progress)(void *context, const struct launch *launch, uint64_t blocks_done,
                     uint64_t block_count);
    /* Something that is no finding, but that the user should be told. Each text comes once. */
    void (*notice)(void *context, const char *text);
};

/* A debugger sets this to run each launch itself, through launch/inspect.h. */
struct device_driver {
    void *context;
    void (*run)(void *context, struct launch *launch);
};

struct device {
    struct device_options options;
    struct device_hooks hooks;
    struct device_driver driver;
    struct finding_list findings; /* a launch's findings arrive when it ends */
    struct memory *memory;
    uint64_t launch_count;
    uint64_t clock;            /* virtual nanoseconds; launches advance it, and so may clients */
    uint64_t heap_limit_bytes; /* for device malloc */
    /* Set it, from a signal handler if need be, and the running launch soon ends as
     * LAUNCH_INTERRUPTED (or stops, under a driver). Whoever set it clears it. */
    volatile sig_atomic_t interrupt;
    struct device_state *state;
};

struct device_options device_default_options(void);

/* How many host threads the options allow. */
unsigned device_jobs(const struct device_options *options);

/* How many the device reports, and holds blocks on. */
unsigned device_multiprocessors(const struct device_options *options);

struct device *device_create(const struct device_options *options);
void device_destroy(struct device *device);

/* Takes a finding about host code, and drops it if its kind is not checked. */
void device_report(struct device *device, struct finding *finding);

/* Records that a check that the user wants was off or cut short. The reason is a clause without a
 * full stop: what happened, and what may be missed. */
void device_unchecked(struct device *device, enum finding_kind check, const char *reason);

/* Passes the text to the notice hook, unless this device has already. */
void device_notice(struct device *device, const char *text);

/* What the running launch has found so far, or NULL. For a process that must end in its midst. */
const struct finding_list *device_unfinished_findings(const struct device *device);

struct writer {
    struct place place;
    struct xyz block, thread;
    uint64_t stamp;
};

/* Whether the latest launch left enough for the next function. With track_writers it does. */
bool device_knows_writers(const struct device *device);

/* Who last wrote this byte of global memory in the latest launch. False if no thread did. */
bool device_last_writer(const struct device *device, uint64_t address, struct writer *writer);

#endif
