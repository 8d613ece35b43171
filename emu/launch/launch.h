/* launch.h - running one kernel over a grid. What to launch is described in core/config.h. */
#ifndef CUEMU_LAUNCH_LAUNCH_H
#define CUEMU_LAUNCH_LAUNCH_H

#include "launch/gpu_device.h"

/* What a launch that has stalled is doing. */
struct launch_wait {
    struct place place;
    struct xyz block, thread;
    /* It may give up by itself, and has not yet had a budget's worth of steps. */
    bool may_end;
    bool is_working; /* between its polls, as when it watches a flag that would cancel it */
    uint64_t steps_in_vain;
};

struct launch_result {
    enum launch_status status;
    uint64_t blocks_done;
    uint64_t threads_done;       /* all that ran, if only in part */
    unsigned workers;            /* how many host threads shared the run that counted */
    struct footprint *footprint; /* if one was wanted and races are checked; the caller frees it */
    bool used_system_scope;      /* in a fence or an atomic, as one does to talk with the host */
    struct launch_wait wait;     /* set before each call of on_stall */
    struct error error;
};

/* Runs the kernel to its end. Findings go to device->findings. */
void launch_run(struct device *device, const struct launch_config *config,
                struct launch_result *result);

const struct launch_config *launch_config_of(const struct launch *launch);

#endif
