/* helper_thread.h - host threads of cuemu's own, for work that may have to wait for the program.
 *
 * A job and the thread that holds its helper take turns, unless the holder tires of waiting.
 */
#ifndef CUEMU_RUNTIME_WORK_HELPER_THREAD_H
#define CUEMU_RUNTIME_WORK_HELPER_THREAD_H

#include <stdbool.h>
#include <stdint.h>

struct helper_thread;

enum helper_thread_state { HELPER_THREAD_BUSY, HELPER_THREAD_PAUSED, HELPER_THREAD_DONE };

/* Begins the job on an idle helper thread. NULL if no thread can be had. */
struct helper_thread *helper_thread_start(void (*job)(void *context), void *context);

/* Waits until the job pauses or ends, or for so long. Needs no lock. */
enum helper_thread_state helper_thread_await(struct helper_thread *helper, uint64_t nanoseconds);
#define HELPER_THREAD_FOREVER UINT64_MAX

/* The job pauses itself, and its holder resumes it. */
void helper_thread_pause(void);
void helper_thread_resume(struct helper_thread *helper);

/* Once its job is done. */
void helper_thread_release(struct helper_thread *helper);

#endif
