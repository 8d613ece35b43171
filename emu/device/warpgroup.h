/* warpgroup.h - what a block keeps of its warps' wgmma and setmaxnreg instructions.
 *
 * A product is worked out when it is issued. Its operands in shared memory stay its own until the
 * wait (check/async.h), and so do its sums (pending_sums.c).
 */
#ifndef CUEMU_DEVICE_WARPGROUP_H
#define CUEMU_DEVICE_WARPGROUP_H

#include "core/findings.h"
#include "device/aligned.h"

enum { WARPGROUP_MOST_CALLERS = 16 };

/* An instruction and the calls that led to it, for a finding that is made later. */
struct kept_place {
    const struct cuemu_site *site; /* NULL if there was none */
    struct cuemu_frame frames[WARPGROUP_MOST_CALLERS];
    bool has_frames;
};

/* A product's ticket is one more than the number of groups that were committed before it. */
struct warp_products {
    bool has_fence;
    unsigned committed, completed; /* groups */
    unsigned ticket;               /* of the latest product */
    struct kept_place product;
    const struct cuemu_site *wait; /* the latest since that product, or NULL */
    unsigned groups_left;
    unsigned early_ticket, early_line; /* of the latest use before a wait */
};

struct warp_registers {
    unsigned count;   /* for each thread; 0 until it is set */
    uint64_t history; /* a hash of all its counts */
    struct kept_place place;
};

/* Locals that hold the sums of a product in flight. */
struct held_sums {
    uint64_t first, last; /* the device addresses of two of them */
    uint32_t first_value, last_value;
    unsigned ticket;
};

struct warpgroup {
    struct warp_products products[WARPGROUP_WARPS];
    struct warp_registers registers[WARPGROUP_WARPS];
    struct sums_of_thread {
        struct held_sums *held;
        size_t count;
    } sums[WARPGROUP_SIZE];
};

/* Creates it if need be. */
struct warpgroup *warpgroup_of(const struct thread *thread);

static inline struct warp_products *warpgroup_products(const struct thread *thread)
{
    return &warpgroup_of(thread)->products[thread->number / WARP_SIZE % WARPGROUP_WARPS];
}

/* For the running thread. */
void warpgroup_keep_place(struct kept_place *place, const struct cuemu_site *site);

/* Says what a warp still has to do about the product with this ticket. */
void warpgroup_word_missing_wait(struct finding *finding, const struct warp_products *products,
                                 unsigned ticket);

/* The last thread of a block looks for what its warps have left undone. */
void warpgroup_thread_exited(struct thread *thread);
void warpgroup_finish_block(struct block *block);

#endif
