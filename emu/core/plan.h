/* plan.h - what is decided before a launch starts, and holds for every run of it. */
#ifndef CUEMU_CORE_PLAN_H
#define CUEMU_CORE_PLAN_H

#include "core/config.h"
#include "core/hooks.h"
#include "shadow/shadow.h"

/* A shared variable, or dynamic shared memory, and its place in each block's storage. */
struct shared_object {
    struct region region;
    uint64_t offset;
    uint32_t short_base; /* its first byte's short address, in a block of rank 0 */
};

struct launch_plan {
    struct launch_config config;
    const struct capability *capability;
    const struct module *module;
    const struct core_hooks *hooks;
    void (*invoke)(void *const *args); /* runs the kernel as the running thread */
    uint64_t number;                   /* among the device's launches, from 1 */
    uint32_t checks;
    uint32_t traits;          /* the kernel's, or its module's if it has CUEMU_TRAIT_OPEN */
    uint32_t lacked_features; /* a bit for each enum feature_id */
    unsigned block_threads, block_warps;
    struct xyz cluster;      /* as in the config, but (1, 1, 1) in a launch without clusters */
    unsigned cluster_blocks; /* a cluster's blocks have consecutive ranks */
    unsigned resident_limit; /* in blocks */
    unsigned most_jobs;
    uint64_t step_budget;
    struct shared_object *shared;
    size_t shared_count;
    uint64_t shared_storage_bytes;
    uint64_t dynamic_shared; /* its device address */
    struct stamp_layout stamps;
    enum set_precision precision, likely_precision; /* see check/precision_guess.h */
    bool tracking;                                  /* accesses leave a shadow */
    bool shows_tracking;     /* otherwise that is only a means, and must change no output */
    bool converging;         /* lanes wait for each other wherever their order matters */
    bool has_fast_schedule;  /* see schedule_fast.h */
    bool has_simple_atomics; /* an atomicAdd never yields, and the capability has it */
    bool has_real_addresses; /* pointers are the host's own, and no access can be checked */
    bool may_defer;          /* atomics may be logged, to happen later in their order */
    /* False if a rerun would show: a debugger is attached, another launch is suspended, or gcov is
     * counting lines. */
    bool may_repeat;
};

#endif
