#include "runtime/work/wakers.h"

#include "base/alloc.h"
#include "base/map.h"
#include "base/os_signal.h"
#include "runtime/state/host_threads.h"
#include "runtime/state/host_visible.h"
#include "runtime/state/program.h"
#include "runtime/state/signal_action.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

struct census {
    bool (*waits_for_device)(pid_t thread);
    uint64_t hash; /* changes when one of the threads has run */
};

/* Whether the thread is in a wait without a timeout that only another thread can end. */
static bool sleeps_for_good(pid_t thread)
{
    enum { NUMBER, ADDRESS, OPERATION, VALUE, TIMEOUT, FIELD_COUNT };
    enum { MUTEX_CONTENDED = 2 };
    char text[256];
    if (!host_threads_read_file(thread, "syscall", text, sizeof text))
        return false;
    uint64_t call[FIELD_COUNT];
    char *rest = text;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        call[i] = strtoull(rest, &rest, 0);
    const int command = (int)call[OPERATION] & FUTEX_CMD_MASK;
    if (call[NUMBER] != SYS_futex || call[TIMEOUT] ||
        (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET))
        return false;
    /* pthread_join waits on a shared futex, which holds the other thread's id. */
    if (!(call[OPERATION] & FUTEX_PRIVATE_FLAG))
        return host_threads_read_file((pid_t)call[VALUE], "comm", text, sizeof text);
    /* A mutex may be the API's own, which the caller holds. */
    return command != FUTEX_WAIT || call[VALUE] != MUTEX_CONTENDED;
}

static bool is_idle(void *context, pid_t thread)
{
    struct census *const census = context;
    if (census->waits_for_device(thread))
        return true;
    char status[8192];
    if (!sleeps_for_good(thread) ||
        !host_threads_read_file(thread, "status", status, sizeof status))
        return false;
    const char *const switches = strstr(status, "voluntary_ctxt_switches");
    census->hash = hash_string(hash_number(census->hash, (uint64_t)thread), switches);
    return switches;
}

/* One thread may wake another that has been looked at already, so all are looked at twice. */
static bool has_active_thread(bool (*waits_for_device)(pid_t thread))
{
    struct census first = {.waits_for_device = waits_for_device}, second = first;
    return !host_threads_visit(is_idle, &first) || !host_threads_visit(is_idle, &second) ||
           first.hash != second.hash;
}

/* The signals by which timers and other processes tell a program to go on. */
static bool has_signal_handler(void)
{
    static const int signals[] = {SIGALRM, SIGUSR1, SIGUSR2, SIGCHLD, SIGIO};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (signal_action_set(signals[i], NULL, &action) == 0 && os_signal_has_handler(&action))
            return true;
    }
    return false;
}

static bool overlaps_registered_memory(uint64_t start, uint64_t end)
{
    for (const struct region *region = memory_first(program_device()->memory); region;
         region = region->next)
        if (region->kind == REGION_REGISTERED && region->base < end &&
            start < region->base + region->size)
            return true;
    return false;
}

static bool shares_memory_with_processes(void)
{
    FILE *const maps =
        overlaps_registered_memory(0, UINT64_MAX) ? fopen("/proc/thread-self/maps", "re") : NULL;
    if (!maps)
        return false;
    bool shares = false;
    char *line = NULL;
    for (size_t room = 0; !shares && getline(&line, &room, maps) > 0;) {
        /* START-END rwxs ... */
        char *rest = NULL;
        const uint64_t start = strtoull(line, &rest, 16);
        const uint64_t end = strtoull(rest + 1, &rest, 16);
        shares = rest[strlen(" rwx")] == 's' && overlaps_registered_memory(start, end);
    }
    free(line);
    fclose(maps);
    return shares;
}

bool wakers_exist(bool (*waits_for_device)(pid_t thread))
{
    return has_active_thread(waits_for_device) || (host_visible_exists() && has_signal_handler()) ||
           shares_memory_with_processes();
}
