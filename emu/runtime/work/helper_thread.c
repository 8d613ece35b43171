#include "runtime/work/helper_thread.h"

#include "base/alloc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

struct runner {
    sem_t to_job, to_holder;
    void (*job)(void *context);
    void *context;
    enum runner_state state; /* as of the latest post to the holder */
    struct runner *next_idle;
};

static struct runner *idle;
static pid_t owner; /* a forked child has none of the threads */
static __thread struct runner *own;

/* The list only grows, so it is read without a lock. */
static struct spawned {
    void *(*body)(void *argument);
    void *argument;
    pid_t process, thread;
    struct spawned *next;
} * spawned;

static void *enlist(void *argument)
{
    struct spawned *const self = argument;
    self->process = getpid();
    self->thread = gettid();
    self->next = __atomic_load_n(&spawned, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&spawned, &self->next, self, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
    return self->body(self->argument);
}

bool runner_spawn(void *(*body)(void *argument), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    struct spawned *const record = alloc_zeroed(1, sizeof *record);
    *record = (struct spawned){.body = body, .argument = argument};
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, enlist, record) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    else
        free(record);
    return started;
}

static bool is_spawned(pid_t thread)
{
    const struct spawned *entry = __atomic_load_n(&spawned, __ATOMIC_ACQUIRE);
    while (entry && (entry->thread != thread || entry->process != getpid()))
        entry = entry->next;
    return entry;
}

bool runner_read_thread_file(pid_t thread, const char *name, char *text, size_t room)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, text, room - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* After pthread_exit, the main thread stays listed until the process ends. */
static bool has_left(pid_t thread)
{
    char status[256];
    return thread == getpid() && runner_read_thread_file(thread, "status", status, sizeof status) &&
           strstr(status, "\nState:\tZ");
}

bool runner_visit_program_threads(bool (*visit)(void *context, pid_t thread), void *context)
{
    DIR *const threads = opendir("/proc/self/task");
    if (!threads)
        return false;
    bool goes_on = true;
    for (const struct dirent *entry = readdir(threads); entry && goes_on;
         entry = readdir(threads)) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && !is_spawned(thread) && !has_left(thread))
            goes_on = visit(context, thread);
    }
    closedir(threads);
    return goes_on;
}

static bool count_thread(void *count, pid_t thread)
{
    (void)thread;
    ++*(unsigned *)count;
    return true;
}

unsigned runner_program_thread_count(void)
{
    unsigned count = 0;
    return runner_visit_program_threads(count_thread, &count) ? count : UINT_MAX;
}

static void take(sem_t *turn)
{
    while (sem_wait(turn) != 0 && errno == EINTR)
        ;
}

static void hand_back(enum runner_state state)
{
    own->state = state;
    sem_post(&own->to_holder);
    take(&own->to_job);
}

static void *serve(void *runner)
{
    own = runner;
    for (take(&own->to_job);; hand_back(RUNNER_DONE))
        own->job(own->context);
    return NULL;
}

static struct runner *make_runner(void)
{
    struct runner *const runner = alloc_zeroed(1, sizeof *runner);
    sem_init(&runner->to_job, 0, 0);
    sem_init(&runner->to_holder, 0, 0);
    if (runner_spawn(serve, runner))
        return runner;
    free(runner);
    return NULL;
}

struct runner *runner_start(void (*job)(void *context), void *context)
{
    if (owner != getpid())
        idle = NULL;
    owner = getpid();
    struct runner *const runner = idle ? idle : make_runner();
    if (!runner)
        return NULL;
    idle = runner->next_idle;
    runner->job = job;
    runner->context = context;
    runner_resume(runner);
    return runner;
}

enum runner_state runner_await(struct runner *runner, uint64_t nanoseconds)
{
    if (nanoseconds == RUNNER_FOREVER) {
        take(&runner->to_holder);
        return runner->state;
    }
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    nanoseconds += (uint64_t)deadline.tv_nsec;
    deadline.tv_sec += (time_t)(nanoseconds / NANOSECONDS_PER_SECOND);
    deadline.tv_nsec = (long)(nanoseconds % NANOSECONDS_PER_SECOND);
    while (sem_timedwait(&runner->to_holder, &deadline) != 0)
        if (errno != EINTR)
            return RUNNER_BUSY;
    return runner->state;
}

void runner_pause(void)
{
    hand_back(RUNNER_PAUSED);
}

void runner_resume(struct runner *runner)
{
    sem_post(&runner->to_job);
}

void runner_release(struct runner *runner)
{
    runner->next_idle = idle;
    idle = runner;
}
