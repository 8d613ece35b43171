#include "device/atomic_log.h"

#include "base/alloc.h"
#include "core/schedule.h"
#include "device/atomic_operation.h"
#include "device/state.h"

#include <stdlib.h>
#include <time.h>

enum { LOG_GROWTH = 1 << 10, MOST_LOGGED = 1 << 19, NAP_NANOSECONDS = 100000 };

struct logged_atomic {
    void *host;
    uint64_t value;
    unsigned form;
};

static void drop(struct deferred *deferred, struct atomic_log *log)
{
    __atomic_fetch_sub(&deferred->logged, log->capacity, __ATOMIC_RELAXED);
    free(log->entries);
    log->entries = NULL;
    log->count = log->capacity = 0;
}

static void play(struct deferred *deferred, struct atomic_log *log)
{
    for (const struct logged_atomic *at = log->entries; at < log->entries + log->count; at++)
        atomic_update_global(at->host, at->form, at->value);
    drop(deferred, log);
}

static bool is_earliest(const struct deferred *deferred, const struct atomic_log *log)
{
    return __atomic_load_n(&deferred->played_position, __ATOMIC_ACQUIRE) == log->first_position;
}

void atomic_log_await_turn(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    struct deferred *const deferred = &device_launch(launch)->run.deferred;
    struct atomic_log *const log = &device_worker(worker)->run.log;
    if (log->is_earliest)
        return;
    __atomic_store_n(&check_launch(launch)->run.has_deferred, true, __ATOMIC_RELAXED);
    while (!is_earliest(deferred, log)) {
        if (__atomic_load_n(&launch->run.abandoned, __ATOMIC_RELAXED) || launch->device->interrupt)
            schedule_abandon(LAUNCH_OK);
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    play(deferred, log);
    log->is_earliest = true;
}

/* False if the log is not needed any more, or may not grow. */
static bool grow(const struct launch *launch, struct atomic_log *log)
{
    struct deferred *const deferred = &device_launch(launch)->run.deferred;
    const size_t more = log->capacity / 2 + LOG_GROWTH;
    if (is_earliest(deferred, log) ||
        __atomic_load_n(&deferred->logged, __ATOMIC_RELAXED) + more > MOST_LOGGED)
        return false;
    __atomic_store_n(&check_launch(launch)->run.has_deferred, true, __ATOMIC_RELAXED);
    __atomic_fetch_add(&deferred->logged, more, __ATOMIC_RELAXED);
    log->capacity += more;
    log->entries = alloc_resize(log->entries, log->capacity, sizeof *log->entries);
    return true;
}

void atomic_log_atomic(struct worker *worker, void *host, unsigned form, uint64_t value)
{
    struct atomic_log *const log = &device_worker(worker)->run.log;
    device_worker(worker)->run.deferred_count++;
    if (!log->is_earliest && log->count == log->capacity && !grow(worker->launch, log))
        atomic_log_await_turn(worker);
    if (log->is_earliest)
        atomic_update_global(host, form, value);
    else
        log->entries[log->count++] =
            (struct logged_atomic){.host = host, .value = value, .form = form};
}

void atomic_log_begin_claim(struct worker *worker, uint64_t first_position, uint64_t end_position)
{
    device_worker(worker)->run.log =
        (struct atomic_log){.first_position = first_position, .end_position = end_position};
}

/* Takes out the finished claim whose turn it is, if there is one. */
static bool take_earliest(struct deferred *deferred, struct atomic_log *log)
{
    for (size_t i = 0; i < deferred->finished_count; i++)
        if (is_earliest(deferred, &deferred->finished[i])) {
            *log = deferred->finished[i];
            deferred->finished[i] = deferred->finished[--deferred->finished_count];
            return true;
        }
    return false;
}

void atomic_log_end_claim(struct worker *worker)
{
    struct launch *const launch = worker->launch;
    struct deferred *const deferred = &device_launch(launch)->run.deferred;
    pthread_mutex_t *const lock = &check_launch(launch)->lock;
    struct atomic_log log = device_worker(worker)->run.log;
    if (log.first_position == log.end_position)
        return;
    device_worker(worker)->run.log = (struct atomic_log){0};
    pthread_mutex_lock(lock);
    *APPEND(deferred->finished, deferred->finished_count) = log;
    while (take_earliest(deferred, &log)) {
        pthread_mutex_unlock(lock);
        play(deferred, &log);
        pthread_mutex_lock(lock);
        __atomic_store_n(&deferred->played_position, log.end_position, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(lock);
}

uint64_t atomic_log_longest_claim(const struct worker *worker)
{
    const struct device_worker_run *const run = &device_worker(worker)->run;
    if (!run->deferred_count)
        return UINT64_MAX;
    const uint64_t share = MOST_LOGGED / (4 * worker->launch->jobs);
    return 1 + run->claimed_count * share / run->deferred_count;
}

void atomic_log_clear(struct launch *launch)
{
    struct deferred *const deferred = &device_launch(launch)->run.deferred;
    for (unsigned i = 0; i < launch->run.worker_count; i++)
        drop(deferred, &device_worker(launch->workers[i])->run.log);
    for (size_t i = 0; i < deferred->finished_count; i++)
        drop(deferred, &deferred->finished[i]);
    free(deferred->finished);
    deferred->finished = NULL;
    deferred->finished_count = 0;
}
