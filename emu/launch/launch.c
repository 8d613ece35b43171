#include "launch/launch.h"

#include "base/alloc.h"
#include "base/float_mode.h"
#include "check/input_guess.h"
#include "check/ordering.h"
#include "check/undo.h"
#include "core/findings.h"
#include "core/steps.h"
#include "launch/block.h"
#include "launch/faults.h"
#include "launch/footprint.h"
#include "launch/grid.h"
#include "launch/limits.h"
#include "launch/workers.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_THREADS ((uint64_t)1 << 36)

enum { LAUNCH_NANOSECONDS = 2000, STEPS_PER_NANOSECOND = 1024 };

static struct worker *first_worker(const struct launch *launch)
{
    return launch->device->state->workers[0];
}

static bool asks_for_tracking(const struct launch *launch)
{
    return launch->device->options.track_writers || launch->device->driver.run ||
           launch->checks & (1 << FINDING_RACE | 1 << FINDING_UNINITIALIZED);
}

static bool needs_tracking(const struct launch *launch)
{
    return !launch->module->is_plain && (launch->shows_tracking || workers_repay_tracking(launch));
}

bool launch_may_repeat(const struct launch *launch)
{
    return !launch->device->driver.run && !launch->device->state->stalled_launches &&
           !(launch->module->traits & CUEMU_TRAIT_COVERAGE);
}

static void plan(struct launch *launch)
{
    const struct device *const device = launch->device;
    const struct device_options *const options = &device->options;
    const struct kernel *const kernel = launch->config.kernel;
    const uint32_t traits =
        kernel->info->traits & CUEMU_TRAIT_OPEN ? kernel->module->traits : kernel->info->traits;
    const bool lockstep = launch->capability->lockstep;
    launch->checks = options->checks | CHECKS_ALWAYS;
    for (unsigned id = 0; id < FEATURE_COUNT; id++)
        launch->lacked_features |= (uint32_t)(capability_lacks(launch->capability, id) != NULL)
                                   << id;
    launch->block_threads = (unsigned)xyz_volume(launch->config.block);
    launch->block_warps = (launch->block_threads + WARP_SIZE - 1) / WARP_SIZE;
    launch->resident_limit = limits_resident_blocks(options, &launch->config);
    launch->step_budget = options->max_steps ? options->max_steps : DEFAULT_STEP_BUDGET;
    launch->config.wants_footprint &= launch->checks >> FINDING_RACE & 1;
    launch->shows_tracking = asks_for_tracking(launch);
    launch->tracking = needs_tracking(launch);
    launch->converging = lockstep || traits & CUEMU_TRAIT_ACTIVE_MASK;
    launch->careful = lockstep;
    launch->can_relay = !launch->converging && !device->driver.run;
    launch->has_simple_atomics = !lockstep && options->seed <= SEED_DESCENDING;
    launch->precision = traits & CUEMU_TRAIT_FENCE              ? PRECISION_THREADS
                        : lockstep || traits & CUEMU_TRAIT_WARP ? PRECISION_LANES
                                                                : PRECISION_BLOCKS;
    launch->stamps =
        stamp_layout_for(launch->order.count, launch->block_threads, module_site_limit());
    launch->host_constants = host_constants_find(launch);
    launch->jobs = launch->tracking ? workers_allowed(launch) : 1;
    launch->may_defer = !options->track_writers && !(traits & CUEMU_TRAIT_FENCE);
    launch->may_guess = launch->tracking && launch_may_repeat(launch);
    block_lay_out_shared(launch);
}

static void begin(struct launch *launch)
{
    launch->order.next_position = launch->order.low_rank = 0;
    launch->worker_count = 1;
    launch->needs_order = launch->would_stall = launch->abandoned = launch->ended = false;
    launch->guessed_wrong = false;
    launch->failed_malloc = NULL;
    launch->deferred = (struct deferred){0};
    launch->ledger = (struct shadow_ledger){0};
    launch->blocks_done = launch->grid_arrivals = 0;
    launch->first_block_is_done = launch->is_shown_looping = false;
    launch->threads_cut_short = 0;
    launch->prints = launch->printed_bytes = launch->latest_clock = 0;
    launch->status = LAUNCH_OK;
    launch->only = NULL;
    launch->undoable = launch->jobs > 1 || launch->may_guess || launch->device->driver.run;
    if (launch->undoable && launch->module->is_plain && !undo_save_everything(launch)) {
        error_set(launch->error, "out of memory: there is no room for a copy of the buffers");
        launch->status = LAUNCH_FAILED;
        launch->abandoned = true;
    }
    grid_begin(first_worker(launch), launch);
}

static void end(struct launch *launch)
{
    ordering_finish_launch(launch);
    map_free(&launch->guesses, NULL);
    grid_end(first_worker(launch));
}

void launch_rewind(struct launch *launch)
{
    end(launch);
    undo_restore(launch);
    memory_undo_trial(launch->device->memory);
    findings_clear(launch);
    begin(launch);
}

enum stop_reason launch_resume(struct launch *launch)
{
    if (launch->ended)
        return STOP_END;
    cuemu_rt_running.stepping = launch->observer.line != NULL;
    faults_watch(launch);
    const enum stop_reason reason = grid_run(first_worker(launch));
    faults_unwatch(launch);
    launch->ended = reason == STOP_END;
    if (launch->ended)
        findings_conclude(launch);
    return reason;
}

static void run_to_end(struct launch *launch)
{
    const struct kernel *const kernel = launch->config.kernel;
    for (;;) {
        launch_resume(launch);
        const bool is_independent = workers_join(launch);
        if (launch->status == LAUNCH_INTERRUPTED || (is_independent && !launch->guessed_wrong))
            return;
        if (launch->guessed_wrong) {
            input_guess_revise(launch);
        } else {
            map_put(&launch->device->state->serial_kernels, (uintptr_t)kernel, (void *)kernel);
            launch->jobs = 1;
        }
        launch_rewind(launch);
    }
}

/* Leaves the device with all that later calls may ask about this launch. */
static void publish(struct launch *launch, struct launch_result *result)
{
    struct device *const device = launch->device;
    struct device_state *const state = device->state;
    uint64_t steps = 0;
    for (unsigned i = 0; i < launch->worker_count; i++) {
        steps += state->workers[i]->steps;
        shadow_mark_written(&state->workers[i]->shadow, launch->shows_tracking);
        if (state->workers[i]->lacks_guards)
            device_unchecked(device, FINDING_STACK_OVERFLOW,
                             "more threads waited at once than vm.max_map_count allows guard pages "
                             "for before Linux 6.13, so an overflow may be missed in the rest");
    }
    device->clock += LAUNCH_NANOSECONDS + steps / STEPS_PER_NANOSECOND + launch->latest_clock;
    if (launch->latest_clock)
        device_notice(device, "clock() counts virtual cycles: they repeat from run to run, and are "
                              "no benchmark");
    if (!launch->ended)
        findings_conclude(launch);
    findings_publish(launch);
    result->footprint =
        footprint_is_wanted(&launch->config) && launch->tracking ? footprint_take(launch) : NULL;
    state->knows_writers = !launch->deferred.was_used && launch->shows_tracking;
    state->last_worker_count = launch->worker_count;
    state->last_stamps = launch->stamps;
    state->last_block = launch->config.block;
    seed_order_free(&state->last_order);
    state->last_order = launch->order;
    result->status = launch->ended || launch->status ? launch->status : LAUNCH_INTERRUPTED;
    result->blocks_done = launch->blocks_done;
    result->threads_done = launch->blocks_done * launch->block_threads + launch->threads_cut_short;
    result->workers = launch->worker_count;
    result->used_system_scope = launch->used_system_scope;
}

static bool is_too_large(const struct launch *launch)
{
    const uint64_t threads = xyz_volume(launch->config.block);
    if (launch->order.count <= MOST_THREADS / threads)
        return false;
    error_set(launch->error,
              "%" PRIu64 " blocks of %" PRIu64 " threads are more than cuemu runs in one launch "
              "(%" PRIu64 " threads); choose some of them with --only-blocks",
              launch->order.count, threads, MOST_THREADS);
    return true;
}

void launch_run(struct device *device, const struct launch_config *config,
                struct launch_result *result)
{
    result->blocks_done = result->threads_done = result->workers = 0;
    result->error.message[0] = '\0';
    result->footprint = NULL;
    device->launch_count++;
    device->state->last_worker_count = 0;
    result->status = limits_check(device, config);
    if (result->status != LAUNCH_OK)
        return;
    struct launch launch = {.device = device,
                            .config = *config,
                            .number = device->launch_count,
                            .capability = device->options.capability,
                            .module = config->kernel->module,
                            .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                            .stall.wait = &result->wait,
                            .error = &result->error};
    seed_order_init(&launch.order, config->grid, &device->options);
    if (is_too_large(&launch)) {
        seed_order_free(&launch.order);
        result->status = LAUNCH_FAILED;
        return;
    }
    /* Workers inherit it from this thread. */
    const struct float_mode host_mode = float_mode_reset();
    plan(&launch);
    faults_install();
    device->state->running = &launch;
    memory_begin_trial(device->memory);
    begin(&launch);
    if (device->driver.run)
        device->driver.run(device->driver.context, &launch);
    else
        run_to_end(&launch);
    end(&launch);
    device->state->running = NULL;
    publish(&launch, result);
    undo_forget(&launch);
    if (!device->state->stalled_launches)
        memory_end_trial(device->memory);
    free(launch.shared);
    free(launch.stall.thread_steps);
    float_mode_restore(&host_mode);
}

const struct launch_config *launch_config_of(const struct launch *launch)
{
    return &launch->config;
}
