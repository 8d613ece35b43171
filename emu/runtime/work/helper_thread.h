/* helper_thread.h - host threads of cuemu's own, for work that may have to wait for the program.
 *
 * A job and the thread that holds its runner take turns, unless the holder tires of waiting.
 */
#ifndef CUEMU_RUNTIME_WORK_HELPER_THREAD_H
#define CUEMU_RUNTIME_WORK_HELPER_THREAD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct runner;

enum runner_state { RUNNER_BUSY, RUNNER_PAUSED, RUNNER_DONE };

/* Starts a detached thread that takes none of the program's signals. False if it cannot. */
bool runner_spawn(void *(*body)(void *argument), void *argument);

/* How many live threads are the program's own. UINT_MAX if the system does not say. */
unsigned runner_program_thread_count(void);

/* Visits each of them. False as soon as a visit is, or if the system does not say. */
bool runner_visit_program_threads(bool (*visit)(void *context, pid_t thread), void *context);

/* The start of one of a thread's files in /proc, as a string. */
bool runner_read_thread_file(pid_t thread, const char *name, char *text, size_t room);

/* Begins the job on an idle runner. NULL if no thread can be had. */
struct runner *runner_start(void (*job)(void *context), void *context);

/* Waits until the job pauses or ends, or for so long. Needs no lock. */
enum runner_state runner_await(struct runner *runner, uint64_t nanoseconds);
#define RUNNER_FOREVER UINT64_MAX

/* The job pauses itself, and its holder resumes it. */
void runner_pause(void);
void runner_resume(struct runner *runner);

/* Once its job is done. */
void runner_release(struct runner *runner);

#endif
