/* cycle.h - proving that threads which keep meeting will loop for ever.
 *
 * Threads that loop through a barrier or poll memory spend their budgets side by side, so one that
 * never ends would take hours to run out. Now and then the worker therefore searches for a cycle:
 * each resident thread pauses at the back edge of its outermost loop until all have come round. If
 * stacks, registers and memory are then as they were some laps before, nothing will ever change.
 * Anywhere but at that edge a stack would hold the emulator's leftovers, which never repeat.
 *
 * A search is paced by steps alone, and takes a small share of them. One that finds nothing ends
 * nothing: after long enough the user is told where the threads are.
 */
#ifndef CUEMU_LAUNCH_CYCLE_H
#define CUEMU_LAUNCH_CYCLE_H

#include <stdbool.h>
#include <stdint.h>

struct cuemu_site;
struct thread;
struct worker;

/* A thread's outermost loop so far, and its state when it last came round. */
struct lap {
    const struct cuemu_site *edge;
    const struct cuemu_site *shown; /* the user's call, if the loop is in a header of cuemu's */
    const uintptr_t *stack;
    uint64_t hash;
    bool is_waiting;
};

struct cycle_search {
    struct lap *laps;    /* one for each resident thread; NULL between searches */
    uint64_t began_at;   /* in joint steps */
    uint64_t first_step; /* the worker's steps then */
    uint64_t lap_count;
    uint64_t hashed_bytes;
    bool follows_wait;    /* the cycle was proved once, and the host had its turn */
    bool is_left_to_spin; /* and it will not release the launch */
    struct {
        uint64_t threads, memory; /* hashes; 0 if none was taken */
    } reference;
};

/* The worker has made headway, or others have had a turn: joint steps count from 0 again. */
void cycle_reset(struct worker *worker);

/* Starts or ends a search. Call it once joint steps have reached the worker's next_search. */
void cycle_attend(struct thread *thread, const struct cuemu_site *site);

/* At a back edge, during a search. All the thread's state lies from `stack` to its stack's top. */
void cycle_pass_edge(struct thread *thread, const struct cuemu_site *site, const uintptr_t *stack);

#endif
