/* device.h - what a device shares with its client, and how the engine tells it of findings.
 *
 * Clients get this through launch/gpu_device.h, which makes and destroys devices.
 */
#ifndef CUEMU_CORE_DEVICE_H
#define CUEMU_CORE_DEVICE_H

#include "core/config.h"

#include <signal.h>

struct launch;
struct memory;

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
    struct map notices; /* the hashes of those already given */
};

/* Takes a finding about host code, and drops it if its kind is not checked. */
void device_report(struct device *device, struct finding *finding);

/* Records that a check that the user wants was off or cut short. The reason is a clause without a
 * full stop: what happened, and what may be missed. */
void device_unchecked(struct device *device, enum finding_kind check, const char *reason);

/* Passes the text to the notice hook, unless this device has already. */
void device_notice(struct device *device, const char *text);

#endif
