#include "launch/plan.h"

#include "check/shared.h"
#include "core/steps.h"
#include "launch/cluster_shape.h"
#include "launch/footprint.h"
#include "launch/hooks.h"
#include "launch/limits.h"
#include "launch/state.h"
#include "launch/uninstrumented.h"

#include <stdlib.h>

/* Being recorded makes a launch up to about four times as slow. */
enum { WORKERS_WORTH_TRACKING = 4, THREADS_WORTH_TRACKING = 1 << 16 };

static uint32_t features_lacked_by(const struct capability *capability)
{
    uint32_t lacked = 0;
    for (unsigned id = 0; id < FEATURE_COUNT; id++)
        lacked |= (uint32_t)(capability_lacks(capability, id) != NULL) << id;
    return lacked;
}

static enum set_precision precision_for(uint32_t traits, bool lockstep)
{
    return traits & CUEMU_TRAIT_FENCE              ? PRECISION_THREADS
           : lockstep || traits & CUEMU_TRAIT_WARP ? PRECISION_LANES
                                                   : PRECISION_BLOCKS;
}

/* What follows from the kinds of call that the kernel makes. */
static void plan_schedule(struct launch_plan *plan, const struct device *device)
{
    uint32_t traits = plan->traits;
    /* Whatever orders the blocks of a cluster does so as fences do. */
    if (plan->cluster_blocks > 1)
        traits |= CUEMU_TRAIT_FENCE;
    const bool lockstep = plan->capability->lockstep;
    plan->converging = lockstep || traits & CUEMU_TRAIT_ACTIVE_MASK;
    plan->has_fast_schedule = !plan->converging && !device->driver.run;
    plan->has_simple_atomics = !lockstep && !seed_order_shuffles(device->options.seed);
    plan->precision =
        traits & CUEMU_TRAIT_COUNTED_BARRIER ? PRECISION_THREADS : precision_for(traits, lockstep);
    plan->likely_precision =
        footprint_is_wanted(&plan->config) ? plan->precision : precision_for(traits, lockstep);
    plan->may_defer = !device->options.track_writers && plan->precision != PRECISION_THREADS;
}

static unsigned workers_allowed(const struct launch_plan *plan, const struct device *device,
                                uint64_t block_count)
{
    if (!plan->may_repeat || plan->config.cooperative ||
        (footprint_is_wanted(&plan->config) && device->options.seed != SEED_ASCENDING) ||
        map_get(&whole_device(device)->serial_kernels, (uintptr_t)plan->config.kernel))
        return 1;
    const uint64_t jobs = device_jobs(&device->options);
    return (unsigned)(jobs < block_count ? jobs : block_count);
}

/* Workers need the shadow, so a launch that no check wants recorded may still be faster for it. */
static void plan_tracking(struct launch_plan *plan, const struct device *device,
                          uint64_t block_count)
{
    const unsigned workers = workers_allowed(plan, device, block_count);
    const bool repays = workers >= WORKERS_WORTH_TRACKING &&
                        block_count * plan->block_threads >= THREADS_WORTH_TRACKING;
    plan->shows_tracking = device->options.track_writers || device->driver.run ||
                           checks_include(plan->checks, FINDING_RACE) ||
                           checks_include(plan->checks, FINDING_UNINITIALIZED);
    plan->tracking = !plan->has_real_addresses && (plan->shows_tracking || repays);
    plan->most_jobs = plan->tracking ? workers : 1;
    plan->stamps = stamp_layout_for(block_count, plan->block_threads, module_site_limit());
}

struct launch_plan plan_make(const struct device *device, const struct launch_config *config,
                             uint64_t block_count)
{
    const struct device_options *const options = &device->options;
    const struct module *const module = config->kernel->module;
    const uint32_t own_traits = config->kernel->info->traits;
    const unsigned threads = (unsigned)xyz_volume(config->block);
    struct launch_plan plan = {
        .config = *config,
        .capability = options->capability,
        .module = module,
        .hooks = &hooks_table,
        .invoke = module->is_plain ? uninstrumented_invoke : config->kernel->info->invoke,
        .number = device->launch_count,
        .checks = options->checks | CHECKS_ALWAYS,
        .traits = own_traits & CUEMU_TRAIT_OPEN ? module->traits : own_traits,
        .lacked_features = features_lacked_by(options->capability),
        .block_threads = threads,
        .block_warps = (threads + WARP_SIZE - 1) / WARP_SIZE,
        .cluster = cluster_shape_of(config),
        .cluster_blocks = (unsigned)xyz_volume(cluster_shape_of(config)),
        .resident_limit = limits_resident_blocks(options, config),
        .step_budget = options->max_steps ? options->max_steps : DEFAULT_STEP_BUDGET,
        .has_real_addresses = module->is_plain,
        .may_repeat = !device->driver.run && !whole_device(device)->suspended_launches &&
                      !(module->traits & CUEMU_TRAIT_COVERAGE),
    };
    if (cluster_shape_is_explicit(config))
        plan.config.cluster = plan.cluster;
    plan.config.wants_footprint &= checks_include(plan.checks, FINDING_RACE);
    plan_schedule(&plan, device);
    plan_tracking(&plan, device, block_count);
    if (!plan.has_real_addresses)
        shared_lay_out(&plan);
    return plan;
}

void plan_free(const struct launch_plan *plan)
{
    free(plan->shared);
}
