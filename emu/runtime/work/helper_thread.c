#include "runtime/work/helper_thread.h"

#include "base/alloc.h"
#include "base/deadline.h"
#include "runtime/state/host_threads.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

struct helper_thread {
    sem_t to_job, to_holder;
    void (*job)(void *context);
    void *context;
    enum helper_thread_state state; /* as of the latest post to the holder */
    struct helper_thread *next_idle;
};

static struct helper_thread *idle;
static pid_t owner; /* a forked child has none of the threads */
static __thread struct helper_thread *own;

static void take(sem_t *turn)
{
    while (sem_wait(turn) != 0 && errno == EINTR)
        ;
}

static void hand_back(enum helper_thread_state state)
{
    own->state = state;
    sem_post(&own->to_holder);
    take(&own->to_job);
}

static void *serve(void *helper)
{
    own = helper;
    for (take(&own->to_job);; hand_back(HELPER_THREAD_DONE))
        own->job(own->context);
    return NULL;
}

static struct helper_thread *make_helper(void)
{
    struct helper_thread *const helper = alloc_zeroed(1, sizeof *helper);
    sem_init(&helper->to_job, 0, 0);
    sem_init(&helper->to_holder, 0, 0);
    if (host_threads_spawn_own(serve, helper))
        return helper;
    free(helper);
    return NULL;
}

struct helper_thread *helper_thread_start(void (*job)(void *context), void *context)
{
    if (owner != getpid())
        idle = NULL;
    owner = getpid();
    struct helper_thread *const helper = idle ? idle : make_helper();
    if (!helper)
        return NULL;
    idle = helper->next_idle;
    helper->job = job;
    helper->context = context;
    helper_thread_resume(helper);
    return helper;
}

enum helper_thread_state helper_thread_await(struct helper_thread *helper, uint64_t nanoseconds)
{
    if (nanoseconds == HELPER_THREAD_FOREVER) {
        take(&helper->to_holder);
        return helper->state;
    }
    const struct timespec deadline = deadline_after(CLOCK_REALTIME, nanoseconds);
    while (sem_timedwait(&helper->to_holder, &deadline) != 0)
        if (errno != EINTR)
            return HELPER_THREAD_BUSY;
    return helper->state;
}

void helper_thread_pause(void)
{
    hand_back(HELPER_THREAD_PAUSED);
}

void helper_thread_resume(struct helper_thread *helper)
{
    sem_post(&helper->to_job);
}

void helper_thread_release(struct helper_thread *helper)
{
    helper->next_idle = idle;
    idle = helper;
}
