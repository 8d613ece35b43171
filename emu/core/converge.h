/* converge.h - keeping a warp's lanes together, for lockstep and for __activemask.
 *
 * A lane parks wherever its order among lanes matters, and at every loop's back edge. When no lane
 * of the warp can run, those at the earliest place in the program go on as one group. So lanes
 * that took different branches, or left a loop at different times, meet again where paths join.
 */
#ifndef CUEMU_CORE_CONVERGE_H
#define CUEMU_CORE_CONVERGE_H

#include "core/state.h"

/* Waits for the thread's turn, and returns the lanes that go on with it. */
uint32_t converge(struct thread *thread, const struct cuemu_site *site);

void converge_release_group(struct thread *neighbour);

/* Call when a lane of this warp has stopped being busy. */
static inline void converge_release(struct thread *neighbour)
{
    const struct warp *const warp = warp_of(neighbour);
    if (warp->parked && !warp->busy)
        converge_release_group(neighbour);
}

/* Takes a parked thread out of its warp's company. */
void converge_unpark(struct thread *thread);

/* Negative, zero or positive as a waits earlier in the program than b, with it or later. */
int converge_compare(const struct thread *a, const struct thread *b);

#endif
