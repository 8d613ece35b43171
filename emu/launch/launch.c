#include "launch/launch.h"

#include "base/float_mode.h"
#include "check/input_guess.h"
#include "check/precision_guess.h"
#include "check/releases.h"
#include "check/undo.h"
#include "core/findings.h"
#include "launch/cluster_shape.h"
#include "launch/footprint.h"
#include "launch/grid.h"
#include "launch/host.h"
#include "launch/host_constants.h"
#include "launch/inspect.h"
#include "launch/limits.h"
#include "launch/plan.h"
#include "launch/state.h"
#include "launch/uninstrumented.h"
#include "launch/workers.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_THREADS ((uint64_t)1 << 36)

enum { LAUNCH_NANOSECONDS = 2000, STEPS_PER_NANOSECOND = 1024 };

static void begin(struct launch *launch)
{
    struct check_launch *const check = check_launch(launch);
    launch->run = (struct core_run){.status = LAUNCH_OK, .worker_count = 1};
    check->run = (struct check_run){0};
    device_launch(launch)->run = (struct device_run){0};
    whole_launch(launch)->run = (struct whole_run){0};
    launch->order.next_position = launch->order.low_rank = 0;
    check->undoable = launch->jobs > 1 || check->may_guess || launch->device->driver.run;
    if (check->undoable && !uninstrumented_save_memory(launch)) {
        error_set(launch->error, "out of memory: there is no room for a copy of the buffers");
        launch->run.status = LAUNCH_FAILED;
        launch->run.abandoned = true;
    }
    precision_guess_make(launch);
    grid_begin(launch->workers[0], launch);
}

static void end(struct launch *launch)
{
    releases_finish_launch(launch);
    map_free(&check_launch(launch)->run.guesses, NULL);
    map_free(&check_launch(launch)->run.damaged, NULL);
    grid_end(launch->workers[0]);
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
    if (whole_launch(launch)->run.ended)
        return STOP_END;
    cuemu_rt_running.stepping = launch->observer.line != NULL;
    uninstrumented_start_timer(launch);
    const enum stop_reason reason = grid_run(launch->workers[0]);
    uninstrumented_stop_timer(launch);
    whole_launch(launch)->run.ended = reason == STOP_END;
    if (reason == STOP_END)
        findings_conclude(launch);
    return reason;
}

static void run_to_end(struct launch *launch)
{
    const struct kernel *const kernel = launch->plan.config.kernel;
    for (;;) {
        launch_resume(launch);
        const bool is_independent = workers_join(launch);
        const bool guessed_wrong = check_launch(launch)->run.guessed_wrong;
        if (launch->run.status == LAUNCH_INTERRUPTED || (is_independent && !guessed_wrong))
            return;
        if (guessed_wrong) {
            input_guess_revise(launch);
        } else {
            map_put(&whole_device(launch->device)->serial_kernels, (uintptr_t)kernel,
                    (void *)kernel);
            launch->jobs = 1;
        }
        launch_rewind(launch);
    }
}

static void report_gaps(const struct launch *launch)
{
    unsigned gaps = 0;
    for (unsigned i = 0; i < launch->run.worker_count; i++)
        gaps |= check_worker(launch->workers[i])->shadow.gaps;
    if (gaps & GAP_TIMES)
        device_unchecked(launch->device, FINDING_RACE,
                         "a block made more barriers, warp calls and fences than can be counted, "
                         "so its later races may be missed");
    if (gaps & GAP_LISTS)
        device_unchecked(launch->device, FINDING_RACE,
                         "there was no memory to list all the threads that shared some bytes, so "
                         "races on those may be missed");
    if (gaps & GAP_UNWRITTEN_COPY)
        device_unchecked(launch->device, FINDING_UNINITIALIZED,
                         "a kernel copied unwritten bytes into a very large buffer that had been "
                         "filled whole, where they count as written");
}

static void advance_clock(const struct launch *launch)
{
    const uint64_t latest_clock = device_launch(launch)->run.latest_clock;
    uint64_t steps = 0;
    for (unsigned i = 0; i < launch->run.worker_count; i++)
        steps += launch->workers[i]->steps;
    launch->device->clock += LAUNCH_NANOSECONDS + steps / STEPS_PER_NANOSECOND + latest_clock;
    if (latest_clock)
        device_notice(launch->device, "clock() counts virtual cycles: they repeat from run to run, "
                                      "and are no benchmark");
}

/* Leaves the device with all that later calls may ask about this launch, and with its order. */
static void publish(struct launch *launch)
{
    for (unsigned i = 0; i < launch->run.worker_count; i++) {
        shadow_mark_written(&check_worker(launch->workers[i])->shadow, launch->plan.shows_tracking);
        if (launch->workers[i]->stacks.lack_guards)
            device_unchecked(launch->device, FINDING_STACK_OVERFLOW,
                             "more threads waited at once than vm.max_map_count allows guard pages "
                             "for before Linux 6.13, so an overflow may be missed in the rest");
    }
    advance_clock(launch);
    if (!whole_launch(launch)->run.ended)
        findings_conclude(launch);
    findings_publish(launch);
    report_gaps(launch);
    struct whole_device *const whole = whole_device(launch->device);
    whole->knows_writers = !check_launch(launch)->run.has_deferred && launch->plan.shows_tracking;
    whole->last_worker_count = launch->run.worker_count;
    seed_order_free(&whole->last_key.order);
    whole->last_key = race_key(launch);
}

static void fill_result(const struct launch *launch, struct launch_result *result)
{
    const struct launch_plan *const plan = &launch->plan;
    const struct core_run *const run = &launch->run;
    const struct whole_run *const whole = &whole_launch(launch)->run;
    result->status = whole->ended || run->status != LAUNCH_OK ? run->status : LAUNCH_INTERRUPTED;
    result->blocks_done = run->blocks_done;
    result->threads_done = run->blocks_done * plan->block_threads + whole->threads_cut_short;
    result->workers = run->worker_count;
    result->used_system_scope = device_launch(launch)->used_system_scope;
    if (footprint_is_wanted(&plan->config) && plan->tracking)
        result->footprint = footprint_take(launch);
}

static void run_and_publish(struct launch *launch, struct launch_result *result)
{
    struct device *const device = launch->device;
    /* Workers inherit it from this thread. */
    const struct float_mode host_mode = float_mode_reset();
    faults_install();
    whole_device(device)->running = launch;
    memory_begin_trial(device->memory);
    begin(launch);
    if (device->driver.run)
        device->driver.run(device->driver.context, launch);
    else
        run_to_end(launch);
    end(launch);
    whole_device(device)->running = NULL;
    publish(launch);
    fill_result(launch, result);
    undo_forget(launch);
    if (!whole_device(device)->suspended_launches)
        memory_end_trial(device->memory);
    float_mode_restore(&host_mode);
}

static void run_in_order(struct device *device, const struct launch_config *config,
                         const struct order *order, struct launch_result *result)
{
    struct whole_launch whole = {
        .device.check = {.core = {.plan = plan_make(device, config, order->count),
                                  .device = device,
                                  .workers = whole_device(device)->workers,
                                  .order = *order,
                                  .error = &result->error},
                         .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP},
        .stall.wait = &result->wait};
    struct check_launch *const check = &whole.device.check;
    struct launch *const launch = &check->core;
    launch->jobs = launch->plan.most_jobs;
    launch->careful = launch->plan.capability->lockstep;
    check->host_constants = host_constants_find(launch);
    check->may_guess = launch->plan.tracking && launch->plan.may_repeat;
    run_and_publish(launch, result);
    plan_free(&launch->plan);
    free(whole.stall.thread_steps);
}

void launch_run(struct device *device, const struct launch_config *config,
                struct launch_result *result)
{
    result->blocks_done = result->threads_done = result->workers = 0;
    result->error.message[0] = '\0';
    result->footprint = NULL;
    device->launch_count++;
    whole_device(device)->last_worker_count = 0;
    result->status = limits_check(device, config);
    if (result->status != LAUNCH_OK)
        return;
    struct order order;
    seed_order_init(&order, config->grid, cluster_shape_of(config), &device->options);
    const uint64_t threads = xyz_volume(config->block);
    if (order.count <= MOST_THREADS / threads) {
        run_in_order(device, config, &order, result);
        return;
    }
    error_set(&result->error,
              "%" PRIu64 " blocks of %" PRIu64 " threads are more than cuemu runs in one launch "
              "(%" PRIu64 " threads); choose some of them with --only-blocks",
              order.count, threads, MOST_THREADS);
    result->status = LAUNCH_FAILED;
    seed_order_free(&order);
}

const struct launch_config *launch_config_of(const struct launch *launch)
{
    return &launch->plan.config;
}
