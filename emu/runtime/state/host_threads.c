#include "runtime/state/host_threads.h"

#include "base/alloc.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The list only grows, so it is read without a lock. */
static struct spawned {
    void *(*body)(void *argument);
    void *argument;
    pid_t process, thread;
    sem_t enlisted; /* until then it would pass for one of the program's threads */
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
    sem_post(&self->enlisted);
    return self->body(self->argument);
}

bool host_threads_spawn_own(void *(*body)(void *argument), void *argument)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    struct spawned *const record = alloc_zeroed(1, sizeof *record);
    *record = (struct spawned){.body = body, .argument = argument};
    sem_init(&record->enlisted, 0, 0);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, enlist, record) == 0;
    while (started && sem_wait(&record->enlisted) != 0) {
    }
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

bool host_threads_read_file(pid_t thread, const char *name, char *text, size_t room)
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
    return thread == getpid() && host_threads_read_file(thread, "status", status, sizeof status) &&
           strstr(status, "\nState:\tZ");
}

bool host_threads_visit(bool (*visit)(void *context, pid_t thread), void *context)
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

unsigned host_threads_count(void)
{
    unsigned count = 0;
    return host_threads_visit(count_thread, &count) ? count : UINT_MAX;
}
