#include "runtime/work/queue.h"

#include "base/alloc.h"
#include "runtime/state/host_threads.h"
#include "runtime/state/program.h"
#include "runtime/work/observer.h"
#include "runtime/work/wakers.h"

#include <math.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Times in seconds. */
static const double SHORTEST_REST = 50e-6, USUAL_REST = 0.05, LONGEST_REST = 0.9,
                    HOST_SILENCE = 0.25;
static const double LONG_WAIT = 3;

/* Turns in vain that a querying host gets at full speed. */
enum { FREE_TURNS = 1024 };

/* What a query in vain takes from a budget that the user has set. */
enum { STEPS_PER_QUERY = 4096 };

static struct task *first, *last;
static struct task *first_added; /* by the running call */

static double moved_at, tried_at, turn_seconds;
static uint64_t turns_in_vain, queries_in_vain;

static struct {
    bool is_started;
    bool is_needed; /* the program has been seen to talk with a kernel through memory alone */
    sem_t work;
} pacer;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool is_waiting_kernel(const struct task *task)
{
    return task->helper && task->operation.type == cudaGraphNodeTypeKernel;
}

static bool has_working_kernel(void)
{
    for (const struct task *task = first; task; task = task->next)
        if (is_waiting_kernel(task) && task->result.wait.is_working)
            return true;
    return false;
}

/* Rests grow with the wait, so that a long one takes little of a core. */
static void rest(void)
{
    const double wanted = has_working_kernel() ? 0 : (now() - moved_at) / 8;
    const double longest = fmin(fmax(USUAL_REST, 10 * turn_seconds), LONGEST_REST);
    const double seconds = fmin(fmax(wanted, SHORTEST_REST), longest);
    call_unlock();
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
    call_lock();
}

static void show_wait(const struct task *task)
{
    const struct launch_wait *const wait = &task->result.wait;
    char *const text =
        alloc_format("kernel %s has long been polling at %s:%u, in block " XYZ_FORMAT
                     ", thread " XYZ_FORMAT "; it goes on, since the host may yet release it",
                     task->operation.kernel.config.kernel->info->name, wait->place.file ?: "?",
                     wait->place.line, XYZ_ARGUMENTS(wait->block), XYZ_ARGUMENTS(wait->thread));
    device_notice(program_device(), text);
    free(text);
}

static void show_waits(void)
{
    for (const struct task *task = first; task; task = task->next)
        if (is_waiting_kernel(task))
            show_wait(task);
        else if (task->helper && task->next)
            device_notice(program_device(), "work on the device has long been waiting for a host "
                                            "function to return");
}

static void note_movement(void)
{
    moved_at = tried_at = now();
    turns_in_vain = queries_in_vain = 0;
}

static void discard(struct task *task)
{
    *(task->previous ? &task->previous->next : &first) = task->next;
    *(task->next ? &task->next->previous : &last) = task->previous;
    operation_release(&task->operation);
    work_clock_free(&task->after);
    free(task);
}

static void start_pacer(void);

/* Each task comes after earlier ones only, so one pass runs all that can be run. */
static bool run_from(struct task *task, bool retries, cudaError_t *status)
{
    bool has_moved = false;
    while (task) {
        const bool has_begun = task->helper;
        if (task->is_held || (has_begun ? !retries : !work_clock_is_done(&task->after))) {
            task = task->next;
            continue;
        }
        const bool is_done = task_run(task);
        struct task *const next = task->next;
        has_moved |= is_done || !has_begun || task->has_moved;
        if (status && *status == cudaSuccess && call_is_current(task->issuer))
            *status = task->status;
        if (is_done)
            discard(task);
        else if (!has_begun)
            start_pacer();
        task = next;
    }
    if (has_moved && first)
        note_movement();
    return has_moved;
}

static bool give_turns(void)
{
    const double start = now();
    const bool has_moved = run_from(first, true, NULL);
    turns_in_vain += !has_moved;
    tried_at = now();
    turn_seconds = tried_at - start;
    return has_moved;
}

static void *pace(void *unused)
{
    (void)unused;
    while (sem_wait(&pacer.work) == 0) {
        call_lock();
        while (first) {
            if (pacer.is_needed || now() - tried_at > HOST_SILENCE)
                pacer.is_needed |= give_turns();
            if (now() - moved_at > LONG_WAIT)
                show_waits();
            rest();
        }
        call_unlock();
    }
    return NULL;
}

/* What has been released runs while the program's static objects still stand. One of them may yet
 * release the rest. */
static void catch_up(void)
{
    if (!program_is_owner())
        return;
    call_lock();
    while (first && give_turns())
        ;
    call_unlock();
}

static void start_pacer(void)
{
    if (!pacer.is_started) {
        sem_init(&pacer.work, 0, 0);
        atexit(catch_up);
        pacer.is_started = host_threads_spawn_own(pace, NULL);
    }
    sem_post(&pacer.work);
}

void queue_add(const struct operation *operation, struct work_clock *clock, enum overlap overlap)
{
    struct task *const task = alloc_zeroed(1, sizeof *task);
    task->operation = operation_keep(operation);
    task->operation.records_all_uses = overlap != OVERLAP_NEVER;
    task->may_overlap = overlap == OVERLAP_NOW;
    task->issuer = call_origin();
    task->moment = work_clock_issue(clock);
    task->previous = last;
    work_clock_join(&task->after, clock);
    work_clock_add(clock, task->moment);
    *(last ? &last->next : &first) = task;
    last = task;
    first_added = first_added ? first_added : task;
}

cudaError_t queue_run_added(void)
{
    struct task *const task = first_added;
    cudaError_t status = cudaSuccess;
    first_added = NULL;
    run_from(task, false, &status);
    return status;
}

/* What the host waits for: a clock, or without one all work up to a serial. */
struct goal {
    const struct work_clock *clock;
    uint64_t serial;
};

static bool is_part_of(struct goal goal, const struct task *task)
{
    return goal.clock ? work_clock_has(goal.clock, task->moment)
                      : task->moment.serial <= goal.serial;
}

static struct task *first_obstacle(struct goal goal)
{
    struct task *task = first;
    while (task && !is_part_of(goal, task))
        task = task->next;
    return task;
}

static bool has_running_host_function(void)
{
    for (const struct task *task = first; task; task = task->next)
        if (task->is_held || (task->helper && !is_waiting_kernel(task)))
            return true;
    return false;
}

/* The host threads that are in wait_for. */
static struct waiter {
    pid_t thread;
    struct goal goal;
    struct waiter *next;
} * waiters;

static bool waits_for_device(pid_t thread)
{
    const struct waiter *waiter = waiters;
    while (waiter && waiter->thread != thread)
        waiter = waiter->next;
    return waiter && first_obstacle(waiter->goal);
}

/* Another kernel may give up its own wait, and then release this one. */
static bool other_wait_may_end(const struct task *kernel)
{
    for (const struct task *task = first; task; task = task->next)
        if (task != kernel && is_waiting_kernel(task) && task->result.wait.may_end)
            return true;
    return false;
}

static void wait_out(struct goal goal)
{
    /* Whoever has just left or gone to sleep may have released a kernel first. */
    bool host_was_idle = false;
    while (first_obstacle(goal)) {
        const bool has_moved = give_turns();
        struct task *const obstacle = first_obstacle(goal);
        const bool host_is_idle = !has_moved && obstacle && is_waiting_kernel(obstacle) &&
                                  !has_running_host_function() && !wakers_exist(waits_for_device);
        if (host_is_idle && host_was_idle)
            obstacle->must_end = !other_wait_may_end(obstacle);
        else if (!host_is_idle && !has_moved)
            rest();
        host_was_idle = host_is_idle;
    }
}

static void wait_for(struct goal goal)
{
    if (!first)
        return;
    note_movement();
    struct waiter *const waiter = alloc_zeroed(1, sizeof *waiter);
    *waiter = (struct waiter){.thread = gettid(), .goal = goal, .next = waiters};
    waiters = waiter;
    wait_out(goal);
    struct waiter **link = &waiters;
    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
    free(waiter);
}

void queue_wait(const struct work_clock *goal)
{
    /* Its owner may be changed or destroyed while the lock is let go. */
    struct work_clock copy = {0};
    work_clock_join(&copy, goal);
    wait_for((struct goal){.clock = &copy});
    work_clock_learn(&copy);
    work_clock_free(&copy);
    NOTIFY(work_observer, host_resumes);
}

cudaError_t queue_synchronize(void)
{
    const uint64_t serial = work_clock_newest();
    wait_for((struct goal){.serial = serial});
    work_clock_learn_through(serial);
    NOTIFY(work_observer, host_resumes);
    return call_waited();
}

bool queue_query(const struct work_clock *goal)
{
    struct work_clock copy = {0};
    work_clock_join(&copy, goal);
    struct task *const obstacle = first_obstacle((struct goal){.clock = &copy});
    const uint64_t budget = program_device()->options.max_steps;
    if (obstacle && is_waiting_kernel(obstacle) && budget &&
        ++queries_in_vain > budget / STEPS_PER_QUERY)
        obstacle->must_end = true;
    else if (obstacle && turns_in_vain > FREE_TURNS)
        rest();
    if (first)
        give_turns();
    const bool is_done = work_clock_is_done(&copy);
    if (is_done)
        queue_wait(&copy);
    work_clock_free(&copy);
    return is_done;
}

void queue_drain(void)
{
    while (first) {
        if (give_turns())
            continue;
        struct task *task = first;
        while (task && !is_waiting_kernel(task))
            task = task->next;
        if (!task)
            return;
        task->must_end = !other_wait_may_end(task);
    }
}
