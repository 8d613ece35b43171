/* suspend.h - setting aside a launch whose threads all poll memory, for the host or another launch
 * to change it. The client's side is on_stall in struct launch_config.
 *
 * How long a launch waits is up to the host, so the steps of a turn in vain are given back. Turns
 * grow longer, so that a wait which gives up by itself gets to its end.
 */
#ifndef CUEMU_LAUNCH_SUSPEND_H
#define CUEMU_LAUNCH_SUSPEND_H

#include "core/state.h"

/* False without a client, or if that has let nothing else happen and nothing has changed since. */
bool suspend_is_possible(const struct worker *worker);

/* Offers the launch to its client, if its turn is over. Afterwards the wait counts as new, unless
 * the client has let nothing else happen. */
void suspend_offer(const struct thread *spinner);

/* The same for a launch that is proved only to wait. True if anything else could happen. */
bool suspend_wait_in_cycle(const struct thread *thread, bool has_moved);

#endif
