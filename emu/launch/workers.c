#include "launch/workers.h"

#include "base/alloc.h"
#include "base/round.h"
#include "launch/grid.h"
#include "launch/state.h"
#include "shadow/clash.h"

enum {
    STEPS_WORTH_A_THREAD = 1 << 19,
    CLAIMS_PER_WORKER = 4,
    BLOCKS_PER_WORKER_TO_TRY_ONE = 16,
    HOST_STACK_BYTES = 1 << 20,
};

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
    const int failure =
        pthread_create(&whole_worker(worker)->host_thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    return !failure;
}

void workers_consider(struct launch *launch)
{
    struct whole_device *const whole = whole_device(launch->device);
    struct worker *const first = launch->workers[0];
    if (launch->jobs < 2 || launch->parallel || launch->run.needs_order || launch->run.abandoned ||
        first->resident_count > launch->plan.cluster_blocks || launch->order.low_rank)
        return;
    /* Whatever needs order mostly shows in every block, and so by the end of the first. */
    if (!launch->run.blocks_done &&
        (launch->plan.precision == PRECISION_THREADS ||
         launch->order.count / launch->jobs >= BLOCKS_PER_WORKER_TO_TRY_ONE))
        return;
    const uint64_t left = launch->order.count - launch->order.next_position;
    if (left * (first->steps / launch->order.next_position) < STEPS_WORTH_A_THREAD)
        return;
    const uint64_t clusters = left / launch->plan.cluster_blocks + 1;
    const uint64_t wanted = clusters < launch->jobs ? clusters : launch->jobs;
    while (whole->worker_count < wanted)
        *APPEND(whole->workers, whole->worker_count) = grid_create_worker();
    launch->workers = whole->workers;
    launch->parallel = true;
    atomic_log_begin_claim(first, 0, launch->order.next_position);
    while (launch->run.worker_count < wanted &&
           start_worker(launch, launch->workers[launch->run.worker_count]))
        launch->run.worker_count++;
}

/* Claims are long at first, so that workers seldom share a page, and short at the end. */
bool workers_claim(struct worker *worker, uint64_t *position)
{
    struct order *const order = &worker->launch->order;
    struct whole_worker_run *const run = &whole_worker(worker)->run;
    if (run->next_position == run->end_position) {
        atomic_log_end_claim(worker);
        const uint64_t longest = atomic_log_longest_claim(worker);
        uint64_t first = __atomic_load_n(&order->next_position, __ATOMIC_RELAXED);
        uint64_t end = 0;
        do {
            if (first == order->count)
                return false;
            const uint64_t share =
                1 + (order->count - first - 1) / (CLAIMS_PER_WORKER * worker->launch->jobs);
            end = first + round_up(share < longest ? share : longest, order->cluster_blocks);
        } while (!__atomic_compare_exchange_n(&order->next_position, &first, end, false,
                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED));
        run->next_position = first;
        run->end_position = end;
        device_worker(worker)->run.claimed_count += end - first;
        atomic_log_begin_claim(worker, first, end);
    }
    *position = run->next_position;
    run->next_position += order->cluster_blocks;
    return true;
}

bool workers_join(struct launch *launch)
{
    if (!launch->parallel)
        return true;
    struct worker *const *const workers = launch->workers;
    for (unsigned i = 1; i < launch->run.worker_count; i++)
        pthread_join(whole_worker(workers[i])->host_thread, NULL);
    launch->parallel = false;
    atomic_log_clear(launch);
    if (launch->device->interrupt && launch->run.blocks_done < launch->order.count) {
        launch->run.status = LAUNCH_INTERRUPTED;
        return true;
    }
    const struct check_run *const run = &check_launch(launch)->run;
    bool independent = !launch->run.abandoned && !(run->would_stall && run->has_deferred);
    for (unsigned i = 0; independent && i < launch->run.worker_count; i++)
        for (unsigned j = 0; independent && j < i; j++)
            independent = !clash_in_shadows(&check_worker(workers[i])->shadow,
                                            &check_worker(workers[j])->shadow);
    return independent;
}
