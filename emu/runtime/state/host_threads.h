/* host_threads.h - the threads of the process: the program's, and cuemu's own. Needs no lock. */
#ifndef CUEMU_RUNTIME_STATE_HOST_THREADS_H
#define CUEMU_RUNTIME_STATE_HOST_THREADS_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts a detached thread that takes none of the program's signals. False if it cannot. */
bool host_threads_spawn_own(void *(*body)(void *argument), void *argument);

/* How many live threads are the program's own. UINT_MAX if the system does not say. */
unsigned host_threads_count(void);

/* Visits each of them. False as soon as a visit is, or if the system does not say. */
bool host_threads_visit(bool (*visit)(void *context, pid_t thread), void *context);

/* The start of one of a thread's files in /proc, as a string. */
bool host_threads_read_file(pid_t thread, const char *name, char *text, size_t room);

#endif
