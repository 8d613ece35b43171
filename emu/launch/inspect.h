/* inspect.h - stopping a launch, looking inside it and running it again: a debugger's view.
 *
 * A device_driver receives the launch before its first thread has run. Such a launch has one
 * worker and follows the same schedule as any other. It makes the same events in the same order
 * every time, so going back is launch_rewind and then counting events up to an earlier one.
 * Threads and their addresses are valid until the launch next moves.
 */
#ifndef CUEMU_LAUNCH_INSPECT_H
#define CUEMU_LAUNCH_INSPECT_H

#include "launch/launch.h"

void launch_observe(struct launch *launch, const struct observer *observer);
enum stop_reason launch_resume(struct launch *launch);

/* Undoes all that the launch did: memory, findings and position. What it printed is not printed
 * again when it is repeated. */
void launch_rewind(struct launch *launch);

/* Counts the calls of printf that have been shown, and that a repetition passes over. Sets that
 * count and returns the old one: 0 has everything printed again, and UINT64_MAX nothing. */
uint64_t launch_skip_output(struct launch *launch, uint64_t count);

/* From now on only this thread of a resident block moves; NULL returns to the schedule. */
void launch_run_only(struct launch *launch, struct thread *thread);

const struct finding_list *launch_findings(const struct launch *launch);
struct device *launch_device(const struct launch *launch);

enum block_state { BLOCK_PENDING, BLOCK_RESIDENT, BLOCK_DONE };

/* Blocks and threads go by linear index, x fastest. */
enum block_state launch_block_state(const struct launch *launch, uint64_t block);

/* NULL unless the block is resident, or is done and its cluster is not. */
struct thread *launch_thread(const struct launch *launch, uint64_t block, unsigned thread);

struct thread_view {
    enum thread_state state;
    struct xyz block, thread;
    uint64_t block_number;
    unsigned thread_number;
    unsigned cluster_rank;
    unsigned barrier;                /* its id, at a named barrier */
    const struct cuemu_site *site;   /* where it stopped or waits; NULL if new or exited */
    const struct cuemu_frame *calls; /* the calls in progress, innermost first */
    /* A frame pointer inside the emulator, on the thread's stack. The chain from there leads
     * through the kernel's frames, and stays within stack_low..stack_high. NULL without a stack. */
    void *const *frame_pointer;
    uintptr_t stack_low, stack_high;
};

void thread_view(const struct thread *thread, struct thread_view *view);

/* The block whose shared memory the thread means by the address; its own for any other memory. */
uint64_t thread_shared_owner(const struct thread *thread, uint64_t address);

/* Memory as the thread sees it: any device address, or a real one in its stack or in a module's
 * read-only data. No check runs and nothing is recorded. `written`, unless NULL, receives a flag
 * for each byte. The thread may be NULL for global and constant memory. False for a bad range. */
bool launch_peek(const struct launch *launch, const struct thread *thread, uint64_t address,
                 void *to, bool *written, size_t size);
bool launch_poke(struct launch *launch, const struct thread *thread, uint64_t address,
                 const void *from, size_t size);

/* As device_last_writer, for the launch so far, and for shared memory too. */
bool launch_last_writer(const struct launch *launch, const struct thread *thread, uint64_t address,
                        struct writer *writer);

#endif
