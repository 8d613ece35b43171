/* hooks.h - all the calls that go from a lower layer of the engine to a higher one.
 *
 * launch/hooks.c fills in the one table. Each comment gives the test that the caller makes first,
 * inline. It is false in the common case, so the fast paths never read the table.
 */
#ifndef CUEMU_CORE_HOOKS_H
#define CUEMU_CORE_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

struct block;
struct cuemu_site;
struct thread;
struct worker;

struct core_hooks {
    /* worker->has_pending: the access that was checked last has now happened. */
    void (*settle)(struct worker *worker);

    /* thread->needs_full_checks, or other threads wait at a warp call or a barrier. */
    void (*thread_exited)(struct thread *thread);

    /* No thread of the block's cluster is ready. Wakes some; false if none waits for another. */
    bool (*break_standoff)(struct block *block);

    /* In lockstep: the lanes of the group, of which the thread is one, go on together. */
    void (*lanes_converged)(const struct thread *member, uint32_t group);

    /* Once in STEPS_QUANTUM steps. */
    void (*heartbeat)(struct worker *worker);

    /* The thread has used up its budget. Ends the launch, and does not return. */
    void (*out_of_steps)(struct thread *thread, const struct cuemu_site *site);

    /* The worker's joint steps have reached next_search. */
    void (*search_is_due)(struct thread *thread, const struct cuemu_site *site);

    /* worker->is_searching: the thread is at a loop's back edge, with all its state from `stack`
     * to its stack's top. */
    void (*back_edge)(struct thread *thread, const struct cuemu_site *site, const uintptr_t *stack);

    /* The thread has long polled in vain, and no further block can start. */
    void (*long_wait)(const struct thread *spinner);
};

#endif
