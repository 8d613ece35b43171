#include "launch/workers.h"

#include "base/alloc.h"
#include "launch/footprint.h"
#include "launch/grid.h"
#include "shadow/clash.h"

enum {
    STEPS_WORTH_A_THREAD = 1 << 19,
    CLAIMS_PER_WORKER = 4,
    BLOCKS_PER_WORKER_TO_TRY_ONE = 16,
    /* Being recorded makes a launch up to about four times as slow. */
    WORKERS_WORTH_TRACKING = 4,
    THREADS_WORTH_TRACKING = 1 << 16,
    HOST_STACK_BYTES = 1 << 20,
};

unsigned workers_allowed(const struct launch *launch)
{
    const struct device *const device = launch->device;
    if (launch->module->is_plain || !launch_may_repeat(launch) || launch->config.cooperative ||
        (footprint_is_wanted(&launch->config) && device->options.seed != SEED_ASCENDING) ||
        map_get(&device->state->serial_kernels, (uintptr_t)launch->config.kernel))
        return 1;
    const uint64_t jobs = device_jobs(&device->options);
    return (unsigned)(jobs < launch->order.count ? jobs : launch->order.count);
}

bool workers_repay_tracking(const struct launch *launch)
{
    return workers_allowed(launch) >= WORKERS_WORTH_TRACKING &&
           launch->order.count * launch->block_threads >= THREADS_WORTH_TRACKING;
}

static void *work(void *argument)
{
    struct worker *const worker = argument;
    grid_begin(worker, worker->launch);
    grid_run(worker);
    grid_end(worker);
    return NULL;
}

static bool start_worker(struct launch *launch, struct worker *worker)
{
    worker->launch = launch;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HOST_STACK_BYTES);
    const int failure = pthread_create(&worker->host_thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    return !failure;
}

void workers_consider(struct launch *launch)
{
    struct device_state *const state = launch->device->state;
    struct worker *const first = state->workers[0];
    if (launch->jobs < 2 || launch->parallel || launch->needs_order || launch->abandoned ||
        first->resident_count > 1 || launch->order.low_rank)
        return;
    /* Whatever needs order mostly shows in every block, and so by the end of the first. */
    if (!launch->blocks_done &&
        (launch->precision == PRECISION_THREADS ||
         launch->order.count / launch->jobs >= BLOCKS_PER_WORKER_TO_TRY_ONE))
        return;
    const uint64_t left = launch->order.count - launch->order.next_position;
    if (left * (first->steps / launch->order.next_position) < STEPS_WORTH_A_THREAD)
        return;
    const uint64_t wanted = left + 1 < launch->jobs ? left + 1 : launch->jobs;
    while (state->worker_count < wanted)
        *APPEND(state->workers, state->worker_count) = grid_create_worker();
    launch->parallel = true;
    atomic_log_begin_claim(first, 0, launch->order.next_position);
    while (launch->worker_count < wanted &&
           start_worker(launch, state->workers[launch->worker_count]))
        launch->worker_count++;
}

/* Claims are long at first, so that workers seldom share a page, and short at the end. */
bool workers_claim(struct worker *worker, uint64_t *rank)
{
    struct order *const order = &worker->launch->order;
    if (worker->next_position == worker->end_position) {
        atomic_log_end_claim(worker);
        const uint64_t longest = atomic_log_longest_claim(worker);
        uint64_t first = __atomic_load_n(&order->next_position, __ATOMIC_RELAXED);
        uint64_t end = 0;
        do {
            if (first == order->count)
                return false;
            const uint64_t share =
                1 + (order->count - first - 1) / (CLAIMS_PER_WORKER * worker->launch->jobs);
            end = first + (share < longest ? share : longest);
        } while (!__atomic_compare_exchange_n(&order->next_position, &first, end, false,
                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED));
        worker->next_position = first;
        worker->end_position = end;
        worker->claimed_count += end - first;
        atomic_log_begin_claim(worker, first, end);
    }
    *rank = seed_order_rank_at(order, worker->next_position++);
    return true;
}

bool workers_join(struct launch *launch)
{
    if (!launch->parallel)
        return true;
    struct worker *const *const workers = launch->device->state->workers;
    for (unsigned i = 1; i < launch->worker_count; i++)
        pthread_join(workers[i]->host_thread, NULL);
    launch->parallel = false;
    atomic_log_clear(launch);
    if (launch->device->interrupt && launch->blocks_done < launch->order.count) {
        launch->status = LAUNCH_INTERRUPTED;
        return true;
    }
    bool independent = !launch->abandoned && !(launch->would_stall && launch->deferred.was_used);
    for (unsigned i = 0; independent && i < launch->worker_count; i++)
        for (unsigned j = 0; independent && j < i; j++)
            independent = !clash_in_shadows(&workers[i]->shadow, &workers[j]->shadow);
    return independent;
}
