#include "device/atomic_log.h"

#include "base/alloc.h"
#include "core/schedule.h"
#include "device/atomic_operation.h"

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
    struct deferred *const deferred = &launch->deferred;
    if (worker->log.is_earliest)
        return;
    __atomic_store_n(&deferred->was_used, true, __ATOMIC_RELAXED);
    while (!is_earliest(deferred, &worker->log)) {
        if (__atomic_load_n(&launch->abandoned, __ATOMIC_RELAXED) || launch->device->interrupt)
            schedule_abandon(LAUNCH_OK);
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    play(deferred, &worker->log);
    worker->log.is_earliest = true;
}

/* False if the log is not needed any more, or may not grow. */
static bool grow(struct deferred *deferred, struct atomic_log *log)
{
    const size_t more = log->capacity / 2 + LOG_GROWTH;
    if (is_earliest(deferred, log) ||
        __atomic_load_n(&deferred->logged, __ATOMIC_RELAXED) + more > MOST_LOGGED)
        return false;
    __atomic_store_n(&deferred->was_used, true, __ATOMIC_RELAXED);
    __atomic_fetch_add(&deferred->logged, more, __ATOMIC_RELAXED);
    log->capacity += more;
    log->entries = alloc_resize(log->entries, log->capacity, sizeof *log->entries);
    return true;
}

void atomic_log_atomic(struct worker *worker, void *host, unsigned form, uint64_t value)
{
    struct atomic_log *const log = &worker->log;
    worker->deferred_count++;
    if (!log->is_earliest && log->count == log->capacity && !grow(&worker->launch->deferred, log))
        atomic_log_await_turn(worker);
    if (log->is_earliest)
        atomic_update_global(host, form, value);
    else
        log->entries[log->count++] = (struct logged_atomic){host, value, form};
}

void atomic_log_begin_claim(struct worker *worker, uint64_t first_position, uint64_t end_position)
{
    worker->log =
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
    struct deferred *const deferred = &launch->deferred;
    struct atomic_log log = worker->log;
    if (log.first_position == log.end_position)
        return;
    worker->log = (struct atomic_log){0};
    pthread_mutex_lock(&launch->lock);
    *APPEND(deferred->finished, deferred->finished_count) = log;
    while (take_earliest(deferred, &log)) {
        pthread_mutex_unlock(&launch->lock);
        play(deferred, &log);
        pthread_mutex_lock(&launch->lock);
        __atomic_store_n(&deferred->played_position, log.end_position, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&launch->lock);
}

uint64_t atomic_log_longest_claim(const struct worker *worker)
{
    if (!worker->deferred_count)
        return UINT64_MAX;
    const uint64_t share = MOST_LOGGED / (4 * worker->launch->jobs);
    return 1 + worker->claimed_count * share / worker->deferred_count;
}

void atomic_log_clear(struct launch *launch)
{
    struct deferred *const deferred = &launch->deferred;
    for (unsigned i = 0; i < launch->worker_count; i++)
        drop(deferred, &launch->device->state->workers[i]->log);
    for (size_t i = 0; i < deferred->finished_count; i++)
        drop(deferred, &deferred->finished[i]);
    free(deferred->finished);
    deferred->finished = NULL;
    deferred->finished_count = 0;
}
